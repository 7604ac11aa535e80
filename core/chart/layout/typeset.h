/* The size of text in Helvetica, in units of the font size. gnuplot only counts characters, and
 * differently for each format, so perflab lays out its own text. */
#ifndef PERFLAB_CHART_LAYOUT_TYPESET_H
#define PERFLAB_CHART_LAYOUT_TYPESET_H

#include "util/text.h"

double text_width(const char *text);

/* `text`, with its middle replaced by an ellipsis if it is too wide. The caller frees it. */
char *text_shortened(const char *text, double width);

/* At most `most` lines, broken at spaces where there are any; the last is shortened. */
struct strings text_wrapped(const char *text, double width, size_t most);

#endif
