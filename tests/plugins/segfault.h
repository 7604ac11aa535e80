#ifndef PERFLAB_TESTS_SEGFAULT_H
#define PERFLAB_TESTS_SEGFAULT_H

#include <signal.h>
#include <sys/resource.h>

/* Leaves no core file, and passes by a sanitizer's handler, which would exit instead. */
static inline void segfault(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}

#endif
