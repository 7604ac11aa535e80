/* Untrusted text, made safe for a gnuplot script. */
#ifndef PERFLAB_CHART_GNUPLOT_QUOTE_H
#define PERFLAB_CHART_GNUPLOT_QUOTE_H

/* A gnuplot string literal, quotes included, also safe in a comment. The caller frees it. */
char *quote_for_gnuplot(const char *text);

#endif
