/* A table is pasted into a paper by itself, so its caption carries all that it needs. */
#include "present/escape.h"
#include "present/formatter.h"
#include "present/present.h"
#include "present/remarks.h"

#include <stdlib.h>

static const struct signs signs = {write_latex_text, "$\\pm$", "$\\mu$", "$\\times$"};

enum {
    ROW_ABOVE = -2,
    ROW_HEADING = -1
};

static void write_row(FILE *to, const struct grid *grid, long row)
{
    const char *separator = "";
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct column *column = grid->columns[i];
        if (column->hidden)
            continue;
        fputs(separator, to);
        separator = " & ";
        write_cell(to, column,
                   row == ROW_ABOVE     ? column->above
                   : row == ROW_HEADING ? column->heading
                                        : column_cell(column, (size_t)row),
                   &signs);
    }
    fputs(" \\\\\n", to);
}

static void write_tabular(FILE *to, const struct grid *grid)
{
    bool two_lines = false;
    /* The box centres a table that is wider than the text. */
    fputs("\\makebox[\\linewidth]{%\n\\begin{tabular}{@{}", to);
    for (size_t i = 0; i < grid->column_count; i++) {
        if (grid->columns[i]->hidden)
            continue;
        putc(grid->columns[i]->kind == COLUMN_TEXT ? 'l' : 'r', to);
        two_lines |= *grid->columns[i]->above != '\0';
    }
    fputs("@{}}\n\\toprule\n", to);
    if (two_lines)
        write_row(to, grid, ROW_ABOVE);
    write_row(to, grid, ROW_HEADING);
    fputs("\\midrule\n", to);
    for (size_t row = 0; row < grid->row_count; row++)
        write_row(to, grid, (long)row);
    fputs("\\bottomrule\n\\end{tabular}}\n", to);
}

static void write_sentence(FILE *to, const char *text, const char *end)
{
    write_latex_text(to, text);
    fputs(end, to);
}

static void write_experiment(FILE *to, const struct study_part *part, const struct names *machines)
{
    struct varying_keys varying = varying_keys_of(part);
    struct tally notes = {0};
    struct sheet sheet = sheet_of(&varying, &notes);
    if (varying.count) {
        char *heading = experiment_heading(part->experiment);
        fputs("\n\\begin{table}\n\\centering\n\\caption{", to);
        write_sentence(to, heading, ": ");
        free(heading);
        write_sentence(to, sheet.setting, ".\n");
        for (size_t i = 0; i < machines->count; i++)
            write_sentence(to, machines->items[i], ".\n");
        write_legend(to, &sheet, &signs);
        for (size_t i = 0; i < notes.names.count; i++) {
            fprintf(to, "\n{[}%zu{]}~", i + 1);
            write_sentence(to, notes.names.items[i], ".");
        }
        fputs("}\n\\medskip\n\\scriptsize\n\\setlength{\\tabcolsep}{3pt}\n", to);
        write_tabular(to, &sheet.grid);
        fputs("\\end{table}\n", to);
    }
    sheet_free(&sheet);
    tally_free(&notes);
    varying_keys_free(&varying);
}

static void write_comments(FILE *to, const char *lead, struct names lines)
{
    for (size_t i = 0; i < lines.count; i++) {
        fprintf(to, "%% %s", lead);
        write_sentence(to, lines.items[i], "\n");
    }
    names_free(&lines);
}

void export_latex(FILE *to, const struct study *study)
{
    fputs("% Needs \\usepackage{booktabs}.\n", to);
    write_comments(to, "", run_remarks(study));
    write_comments(to, "Failed: ", failure_remarks(study));
    write_comments(to, "Skipped: ", skip_remarks(study));
    struct names machines = machine_remarks(study);
    for (size_t i = 0; i < study->part_count; i++) {
        write_experiment(to, &study->parts[i], &machines);
        write_comments(to, "Tuning: ", tuning_remarks(&study->parts[i]));
    }
    names_free(&machines);
}
