#include "present/typeset_table.h"

#include "present/escape.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROW_HEADING = -1,
    ROWS_ON_A_PAGE = 44 /* a float cannot break */
};

/* As text, these two signs would bring in a bitmap font on many systems. */
static void write_with_signs(FILE *to, const char *text)
{
    for (const char *start = text, *at = text;; at++) {
        const char *sign = starts_with(at, "\u00b1")   ? latex_signs.plus_minus
                           : starts_with(at, "\u00b5") ? latex_signs.micro
                                                       : NULL;
        if (!sign && *at)
            continue;
        char *before = format_text("%.*s", (int)(at - start), start);
        write_latex_text(to, before);
        free(before);
        if (!sign)
            return;
        fputs(sign, to);
        start = at + strlen("\u00b1");
    }
}

const struct signs latex_signs = {write_with_signs, "$\\pm$", "$\\mu$", "$\\times$"};
const struct signs markdown_signs = {write_markdown_text, "\u00b1", "\u00b5", "\u00d7"};

void write_markdown_table(FILE *to, const struct grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct column *column = grid->columns[i];
        if (column->hidden)
            continue;
        fputs("| ", to);
        write_heading(to, column->above, &markdown_signs);
        fputs(*column->above ? " " : "", to);
        write_heading(to, column->heading, &markdown_signs);
        putc(' ', to);
    }
    fputs("|\n", to);
    for (size_t i = 0; i < grid->column_count; i++)
        if (!grid->columns[i]->hidden)
            fputs(grid->columns[i]->kind == COLUMN_TEXT ? "|---" : "|--:", to);
    fputs("|\n", to);
    for (size_t row = 0; row < grid->row_count; row++) {
        for (size_t i = 0; i < grid->column_count; i++) {
            if (grid->columns[i]->hidden)
                continue;
            const char *stars = grid->columns[i]->bold[row] ? "**" : "";
            fprintf(to, "| %s", stars);
            write_cell(to, grid->columns[i], column_cell(grid->columns[i], row), &markdown_signs);
            fprintf(to, "%s ", stars);
        }
        fputs("|\n", to);
    }
}

static void write_upper_headings(FILE *to, const struct grid *grid)
{
    const char *separator = "";
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct column *column = grid->columns[i];
        if (column->hidden)
            continue;
        size_t next = i + 1;
        while (next < grid->column_count && grid->columns[next]->hidden)
            next++;
        const bool spans = next < grid->column_count && !*grid->columns[next]->above &&
                           text_equal(grid->columns[next]->heading, INTERVAL_HEADING);
        fprintf(to, "%s%s", separator, spans ? "\\multicolumn{2}{c}{" : "");
        write_heading(to, column->above, &latex_signs);
        fputs(spans ? "}" : "", to);
        separator = " & ";
        i = spans ? next : i;
    }
    fputs(" \\\\\n", to);
}

static void write_row(FILE *to, const struct grid *grid, long row)
{
    const char *separator = "";
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct column *column = grid->columns[i];
        if (column->hidden)
            continue;
        const bool is_bold = row >= 0 && column->bold[row];
        fprintf(to, "%s%s", separator, is_bold ? "\\textbf{" : "");
        separator = " & ";
        if (row < 0)
            write_heading(to, column->heading, &latex_signs);
        else
            write_cell(to, column, column_cell(column, (size_t)row), &latex_signs);
        fputs(is_bold ? "}" : "", to);
    }
    fputs(" \\\\\n", to);
}

static void write_tabular(FILE *to, const struct grid *grid, size_t first, size_t end)
{
    bool two_lines = false;
    fputs("\\begin{tabular}{@{}", to);
    for (size_t i = 0; i < grid->column_count; i++) {
        if (grid->columns[i]->hidden)
            continue;
        putc(grid->columns[i]->kind == COLUMN_TEXT ? 'l' : 'r', to);
        two_lines |= *grid->columns[i]->above != '\0';
    }
    fputs("@{}}\n\\toprule\n", to);
    if (two_lines)
        write_upper_headings(to, grid);
    write_row(to, grid, ROW_HEADING);
    for (size_t row = first; row < end; row++) {
        if (row == first || (grid->ends_in_summary && row + 1 == grid->row_count))
            fputs("\\midrule\n", to);
        write_row(to, grid, (long)row);
    }
    fputs("\\bottomrule\n\\end{tabular}", to);
}

/* Only LaTeX knows the document's font and columns, so it does the measuring. */
static const char FITTING[] =
    "\\ifdefined\\perflabbox\\else\\newsavebox{\\perflabbox}\\fi\n"
    "\\def\\perflabfit#1#2{\\ifdim\\wd\\perflabbox>#1\\sbox{\\perflabbox}{#2\\perflabrows}\\fi}\n"
    "\\def\\perflabfloat{table}\n"
    "\\sbox{\\perflabbox}{\\footnotesize\\perflabrows}\n"
    "\\setlength{\\tabcolsep}{3pt}\n"
    "\\perflabfit\\columnwidth\\footnotesize \\perflabfit\\columnwidth\\scriptsize\n"
    "\\ifdim\\wd\\perflabbox>\\columnwidth\n"
    "  \\def\\perflabfloat{table*}\n"
    "  \\sbox{\\perflabbox}{\\footnotesize\\perflabrows}\n"
    "  \\perflabfit\\textwidth\\scriptsize\n"
    "  \\ifdefined\\resizebox\\perflabfit\\textwidth{\\scriptsize\\resizebox{\\textwidth}{!}}\n"
    "  \\else\\perflabfit\\textwidth\\tiny\\fi\n"
    "\\fi\n";

static const char *new_label(const char *name, struct strings *labels)
{
    char *plain = copy_text(name);
    for (char *at = plain; *at; at++)
        if (!is_one_of(*at, LETTERS DIGITS "_."))
            *at = '-';
    char *label = copy_text(plain);
    for (int twin = 2; strings_find(labels, label) >= 0; twin++) {
        free(label);
        label = format_text("%s-%d", plain, twin);
    }
    free(plain);
    return *APPEND(labels->items, labels->count) = label;
}

void write_latex_table(FILE *to, const struct grid *grid, const char *caption, const char *name,
                       struct strings *labels)
{
    const char *first_label = NULL;
    const size_t parts = (grid->row_count + ROWS_ON_A_PAGE - 1) / ROWS_ON_A_PAGE;
    for (size_t part = 0; part < parts; part++) {
        const char *label = new_label(name, labels);
        fputs("\n\\begingroup\n\\def\\perflabrows{%\n", to);
        write_tabular(to, grid, grid->row_count * part / parts,
                      grid->row_count * (part + 1) / parts);
        fprintf(to, "}\n%s\\expandafter\\begin\\expandafter{\\perflabfloat}[!htbp]\n\\centering\n",
                FITTING);
        fputs("\\caption{", to);
        if (first_label)
            fprintf(to, "Table~\\ref{tab:%s}, continued.", first_label);
        else
            write_legend(to, caption, &latex_signs);
        fprintf(to,
                "}\n\\label{tab:%s}\n\\medskip\n\\usebox{\\perflabbox}\n"
                "\\expandafter\\end\\expandafter{\\perflabfloat}\n\\endgroup\n",
                label);
        first_label = first_label ? first_label : label;
    }
}
