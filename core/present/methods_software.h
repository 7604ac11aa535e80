/* The sentences of a methods paragraph on compilers and libraries. Private to this folder. */
#ifndef PERFLAB_PRESENT_METHODS_SOFTWARE_H
#define PERFLAB_PRESENT_METHODS_SOFTWARE_H

#include "results/study.h"
#include "util/strbuf.h"

/* Each sentence begins with a space. They cover the cases that gave a result. */
void add_software(struct strbuf *text, const struct study *study);

#endif
