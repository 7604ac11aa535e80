/* How far a run has come: a bar on a terminal, plain lines elsewhere, both on standard error. */
#ifndef PERFLAB_SUPERVISOR_PROGRESS_H
#define PERFLAB_SUPERVISOR_PROGRESS_H

#include "util/text.h"

struct progress {
    size_t done, total;
    double part; /* of the case in hand, for a search */
    double start, last_line;
    bool on_terminal;
};

void progress_start(struct progress *progress, size_t total);
/* Says what is being done now. */
void progress_show(struct progress *progress, const char *format, ...) PRINTF_LIKE(2);
/* Takes the bar away, so that something else can be printed. */
void progress_clear(const struct progress *progress);

#endif
