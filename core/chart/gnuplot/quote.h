/* Anyone's text, made safe where it is written. Each result is the caller's to free. */
#ifndef PERFLAB_CHART_GNUPLOT_QUOTE_H
#define PERFLAB_CHART_GNUPLOT_QUOTE_H

/* A gnuplot string literal, quotes included, that is also safe in a comment. */
char *quote_for_gnuplot(const char *text);

/* A short file name with nothing that a shell, gnuplot or LaTeX would read as syntax. */
char *file_stem(const char *text);

#endif
