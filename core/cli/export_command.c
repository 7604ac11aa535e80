/* `export`: a results folder, or the tables that its sections ask for, on standard output. */
#include "cli/command.h"
#include "cli/sources.h"
#include "present/present.h"
#include "present/typeset_table.h"
#include "table/tables.h"
#include "util/memory.h"

#include <strings.h>

#define FORMATS "csv, json, gbench, t4, markdown, latex or methods"

static const struct format {
    const char *name;
    void (*write)(FILE *to, const struct study *study);
} formats[] = {{"csv", export_csv},        {"json", export_json},         {"gbench", export_gbench},
               {"t4", export_t4},          {"markdown", export_markdown}, {"latex", export_latex},
               {"methods", export_methods}};

static bool write_tables(const struct tables *tables, const char *only, bool as_latex)
{
    struct strings labels = {0};
    size_t written = 0;
    for (const struct table *table = tables->items; table < tables->items + tables->count;
         table++) {
        if (only && strcasecmp(only, table->name) != 0)
            continue;
        fputs(as_latex ? (written ? "" : LATEX_NEEDS) : (written ? "\n" : ""), stdout);
        if (as_latex)
            write_table_latex(stdout, table, &labels);
        else
            write_table_markdown(stdout, table);
        written++;
    }
    strings_free(&labels);
    if (!written)
        complain("there is no [table%s%s] to write", only ? " " : "", only ? only : "");
    return written;
}

static bool export(const struct arguments *arguments, const struct format *format,
                   const struct sources *sources, const struct outline *config)
{
    const char *only = option_value(arguments, "table");
    const bool has_tables = format->write == export_latex || format->write == export_markdown;
    const struct outline *file = config ? config : sources->studies[0]->results->outline;
    if ((only || config) && !has_tables) {
        complain("--table and --config go with --format latex or markdown");
        return false;
    }
    if (!has_tables || !(only || config || file->table_count)) {
        format->write(stdout, sources->studies[0]);
        return true;
    }
    struct tables tables = {0};
    const bool written = tables_make(&tables, sources, config) &&
                         write_tables(&tables, only, format->write == export_latex);
    tables_free(&tables);
    return written;
}

static enum exit_status run_export(const struct arguments *arguments)
{
    const char *name = option_value(arguments, "format");
    const struct format *format = formats;
    while (name && format < formats + COUNT_OF(formats) && strcasecmp(format->name, name) != 0)
        format++;
    if (format == formats + COUNT_OF(formats)) {
        complain("there is no format '%s'; --format takes " FORMATS, name);
        return EXIT_BAD_INPUT;
    }
    struct sources sources = {0};
    struct outline *config = NULL;
    const bool written = read_config(&config, option_value(arguments, "config")) &&
                         read_sources(&sources, &arguments->operands) &&
                         export(arguments, format, &sources, config);
    sources_free(&sources);
    outline_free(config);
    return written ? EXIT_FINE : EXIT_BAD_INPUT;
}

const struct command export_command = {
    .name = "export",
    .operands = "DIR",
    .summary = "Export results as CSV, JSON, tables or a methods paragraph",
    .details = "Writes to standard output. gbench is Google Benchmark's JSON, t4 is the trials of "
               "a tuning search, and methods is a paragraph for a paper. latex and markdown write "
               "the [table] sections, or one table for each experiment if there are none.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            {"format", "FORMAT", FORMATS " (default csv)", false},
            {"table", "NAME", "write only this [table] section", false},
            {"config", "FILE", "take the [table] sections from this file", false},
            {0},
        },
    .run = run_export,
};
