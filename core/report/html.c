#include "report/html.h"

#include "present/formatter.h"

#include <stdlib.h>
#include <string.h>

static const struct signs signs = {html_text, "±", "µ", "×"};

static void write_escaped(FILE *to, const char *text, size_t length)
{
    char *part = format_text("%.*s", (int)length, text);
    char *clean = clean_text(part);
    for (const char *at = clean; *at;) {
        const size_t plain = strcspn(at, "<>&\"'");
        fwrite(at, 1, plain, to);
        at += plain;
        if (*at)
            fprintf(to, "&#%d;", *at++);
    }
    free(clean);
    free(part);
}

void html_text(FILE *to, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\n\t");
        write_escaped(to, text, length);
        text += length;
        if (*text)
            putc(*text++, to);
    }
}

void html_element(FILE *to, const char *tag, const char *text)
{
    fprintf(to, "<%s>", tag);
    html_text(to, text);
    fprintf(to, "</%s>\n", tag);
}

void html_list(FILE *to, const char *heading, const char *class, struct strings items)
{
    if (items.count) {
        if (heading)
            html_element(to, "h3", heading);
        fprintf(to, "<ul class=\"%s\">\n", class);
        for (size_t i = 0; i < items.count; i++)
            html_element(to, "li", items.items[i]);
        fputs("</ul>\n", to);
    }
    strings_free(&items);
}

static const char *alignment(const struct column *column)
{
    return column->kind == COLUMN_TEXT ? " class=\"text\"" : "";
}

static void write_headings(FILE *to, const struct grid *grid)
{
    fputs("<thead><tr>", to);
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct column *column = grid->columns[i];
        if (column->hidden)
            continue;
        fprintf(to, "<th scope=\"col\"%s><button>", alignment(column));
        html_text(to, column->above);
        fputs(*column->above ? " " : "", to);
        write_heading(to, column->heading, &signs);
        fputs("</button></th>", to);
    }
    fputs("</tr></thead>\n", to);
}

void html_grid(FILE *to, const struct grid *grid)
{
    if (grid->row_count == 0)
        return;
    fputs("<div class=\"sheet\"><table>\n", to);
    write_headings(to, grid);
    fputs("<tbody>\n", to);
    for (size_t row = 0; row < grid->row_count; row++) {
        fputs("<tr>", to);
        for (size_t i = 0; i < grid->column_count; i++) {
            if (grid->columns[i]->hidden)
                continue;
            const bool is_bold = grid->columns[i]->bold[row];
            fprintf(to, "<td%s>%s", alignment(grid->columns[i]), is_bold ? "<b>" : "");
            write_cell(to, grid->columns[i], column_cell(grid->columns[i], row), &signs);
            fputs(is_bold ? "</b></td>" : "</td>", to);
        }
        fputs("</tr>\n", to);
    }
    fputs("</tbody></table></div>\n", to);
}

void html_sheet(FILE *to, const struct sheet *sheet)
{
    if (sheet->grid.row_count == 0)
        return;
    html_grid(to, &sheet->grid);
    fputs("<p class=\"aside\">", to);
    write_legend(to, sheet->legend, &signs);
    fputs("</p>\n", to);
}

void html_svg(FILE *to, const char *svg, const char *description)
{
    fputs("<img alt=\"", to);
    html_text(to, description);
    fputs("\" src=\"data:image/svg+xml,", to);
    for (const unsigned char *at = (const unsigned char *)svg; *at; at++) {
        if (*at < ' ' || *at > '~' || strchr("\"#%&<>", *at))
            fprintf(to, "%%%02X", *at);
        else
            putc(*at, to);
    }
    fputs("\">\n", to);
}
