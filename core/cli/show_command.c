/* `show` and `export`: one results folder, written to standard output. */
#include "cli/command.h"
#include "present/present.h"
#include "util/memory.h"

#include <strings.h>

typedef void study_writer(FILE *to, const struct study *study);

static enum exit_status write_folder(const char *operand, study_writer *writer)
{
    struct results *results = results_read_operand(operand);
    if (!results)
        return EXIT_BAD_INPUT;
    struct study *study = study_new(results);
    writer(stdout, study);
    study_free(study);
    results_free(results);
    return EXIT_FINE;
}

static enum exit_status run_show(const struct arguments *arguments)
{
    return write_folder(arguments->operands.items[0], present_study);
}

const struct command show_command = {
    .name = "show",
    .operands = "DIR",
    .summary = "Print the table and verdicts of a results folder",
    .details = "It reads only the folder: no plugin or GPU is needed. Try results/latest.",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run_show,
};

static enum exit_status run_export(const struct arguments *arguments)
{
    static const struct {
        const char *name;
        study_writer *writer;
    } formats[] = {{"csv", export_csv},
                   {"json", export_json},
                   {"gbench", export_gbench},
                   {"markdown", export_markdown},
                   {"latex", export_latex}};
    const char *format = option_value(arguments, "format");
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(formats[i].name, format ? format : "csv") == 0)
            return write_folder(arguments->operands.items[0], formats[i].writer);
    complain("there is no format '%s'; --format takes csv, json, gbench, markdown or latex",
             format);
    return EXIT_BAD_INPUT;
}

const struct command export_command = {
    .name = "export",
    .operands = "DIR",
    .summary = "Write a results folder as CSV, JSON, Markdown or LaTeX",
    .details = "The text goes to standard output. gbench is Google Benchmark's JSON, which its\n"
               "compare.py reads; latex needs the booktabs package.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            {"format", "FORMAT", "csv (the default), json, gbench, markdown or latex", false},
            {0},
        },
    .run = run_export,
};
