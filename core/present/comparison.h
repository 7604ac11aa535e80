/* Which is faster, as far as the measurements can tell: one case or another, and on one problem the
 * GPU or the CPU. */
#ifndef PERFLAB_PRESENT_COMPARISON_H
#define PERFLAB_PRESENT_COMPARISON_H

#include "present/problem_groups.h"

enum ranking {
    RANKING_UNKNOWN,
    RANKING_LOSES,
    RANKING_TIES,
    RANKING_WINS
};

/* Ranks one time against another. They tie if their intervals overlap, or, where one is missing, if
 * they are close. */
enum ranking ranking_of(struct interval own, struct interval other);
/* The same for two cases, without transfers. It is unknown if both are GPU cases and only the
 * slower one's time includes the launch. */
enum ranking case_ranking(const struct outcome *own, const struct outcome *other);
bool is_timed_with_launch(const struct outcome *outcome);

/* The reference, if it ran on one thread of the CPU. It was written to be right and not fast, so
 * beating it says little. */
bool is_serial_reference(const struct outcome *outcome);
/* A serial reference is a fair baseline only for serial code, unless the file names it. */
bool is_weak_baseline(const struct outcome *baseline, const struct outcome *subject);
/* Its baseline if `baseline =` names one, which may be the case itself; otherwise NULL. */
const struct outcome *named_baseline(const struct outcome *outcome);

struct device_comparison {
    const struct problem_group *problem;
    const struct outcome *cpu;   /* the fastest; or else a baseline from elsewhere. Or NULL */
    const struct outcome *alone; /* the best GPU case, or NULL */
    /* The best with transfers, from pinned memory if any is; and with that, the best from pageable
     * memory. Each may be NULL. */
    const struct outcome *moved, *pageable;
    const struct outcome *missing; /* from missing_alternatives, if the caller has set it */
};

struct device_comparison compare_devices(const struct problem_group *problem);
bool has_both_devices(const struct device_comparison *comparison);
/* Whether the CPU's side is only a serial reference, which the file does not name as baseline. */
bool has_only_serial_reference(const struct device_comparison *comparison);
/* How the GPU ranks against the CPU. */
enum ranking gpu_ranking(const struct device_comparison *comparison, bool with_transfers);

/* For each problem, a CPU variant that has no correct result on it, though it is the fastest on the
 * nearest problem where it has one; or NULL. Another variant might win there only because this one
 * is missing. The caller frees the array. */
const struct outcome **missing_alternatives(const struct problem_group *const *problems,
                                            size_t count);

/* Adds a sentence on where the GPU starts to win, along the sweep through `through`; or nothing, if
 * no swept key adds work. */
void add_break_even(struct strbuf *to, const struct problem_groups *problems,
                    const struct device_comparison *through);

#endif
