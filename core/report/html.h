/* Pieces of a page. Every text is escaped here, and nowhere else. */
#ifndef PERFLAB_REPORT_HTML_H
#define PERFLAB_REPORT_HTML_H

#include "present/sheet.h"

/* Safe between tags and in a quoted attribute. Line breaks and tabs are kept. */
void html_text(FILE *to, const char *text);
void html_element(FILE *to, const char *tag, const char *text);

/* Nothing if there are no items. `heading` may be NULL. Frees the items. */
void html_list(FILE *to, const char *heading, const char *class, struct strings items);

void html_grid(FILE *to, const struct grid *grid);
void html_sheet(FILE *to, const struct sheet *sheet);

/* As an image, where nothing in it can run or clash with the page. */
void html_svg(FILE *to, const char *svg, const char *description);

#endif
