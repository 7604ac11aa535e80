/* Puts the time of each sample down to a line, and the part of it that is lost to a cause. */
#ifndef PERFLAB_WORKER_PROFILE_BLAME_H
#define PERFLAB_WORKER_PROFILE_BLAME_H

#include "worker/profile/loops.h"
#include "worker/profile/symbols.h"

struct blamed_sample {
    const struct sample *sample;
    uintptr_t address; /* of the instruction that was waited for */
    int ticks;         /* that it represents */
    bool is_waiting;   /* for another thread, or for the system */
    bool is_in_openmp, is_serial;
    struct loop *loop; /* a trace of its code, or NULL */
    struct finding finding, suspected;
    double share; /* of a call's time */
};

struct blame {
    struct symbols *symbols;
    struct call_facts call;
    struct loops loops;
    struct blamed_sample *samples;
    size_t count;
    int working_threads;
    bool has_team;    /* some of the work is in an OpenMP region of several threads */
    double imbalance; /* the share of the parallel time that it costs */
    double busy_threads;
};

/* Takes `symbols` over. */
struct blame blame_of(const struct recording *recording, struct symbols *symbols,
                      const struct call_facts *call);
void blame_free(struct blame *blame);

/* The share of the time that goes to code which may have that fault. */
double suspected_share(const struct blame *blame, enum cause cause);
/* An experiment has shown that the fault costs this share of the time. */
void confirm_suspicion(struct blame *blame, enum cause cause, double lost);

/* The innermost frame that has a line of the user's, starting from `address` in place of the
 * sample's own; or else the place of that address. */
const struct code_place *users_place(const struct blame *blame, const struct sample *sample,
                                     uintptr_t address);

#endif
