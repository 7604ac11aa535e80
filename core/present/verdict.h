/* A verdict while it is being written. Private to this folder. */
#ifndef PERFLAB_PRESENT_VERDICT_H
#define PERFLAB_PRESENT_VERDICT_H

#include "present/comparison.h"

/* A time that is this much longer than another is worth a remark. */
#define CLEARLY_SLOWER 1.2

struct verdict {
    const struct varying_keys *varying;
    const struct problem_groups *problems;
    const struct outcome **missing;      /* for each problem, from missing_alternatives */
    const struct problem_group *in_view; /* the problem that was last named */
    struct strings lines;
    struct strbuf text; /* the current line */
};

/* Gives the current line, ready for another sentence. */
struct strbuf *next_sentence(struct verdict *verdict);
/* Does nothing if the line is empty. */
void end_line(struct verdict *verdict);

/* Begins a sentence with "At the largest problem (n=4096), " or "At precision=f64, ", unless that
 * problem is in view or the only one. False if it added nothing. */
bool turn_to(struct verdict *verdict, const struct problem_group *problem);
/* Adds the variant, with those of its own keys that were swept. */
void add_swept_variant(struct verdict *verdict, const struct outcome *outcome);
/* Adds ", at lower precision (tf32)," where that holds. */
void add_reduced(struct strbuf *text, const struct outcome *outcome);

/* Another variant, or another of a swept tunable's choices, such as a library. */
bool is_alternative(const struct outcome *other, const struct outcome *best);

/* Where the host takes longer over a call than the device does. */
void say_host_time(struct verdict *verdict, const struct problem_group *problem,
                   const struct outcome *best);
/* Where counting stage and collect would clearly cut the best case's lead. */
void say_staging_time(struct verdict *verdict, const struct problem_group *problem,
                      const struct outcome *best);
/* Where the problems are input files, their geometric mean. */
void say_suite(struct verdict *verdict);
/* Says whether the GPU is faster, with and without transfers and the first call, and from which
 * size on. False, with nothing said, if no problem has both devices. */
bool say_whether_gpu_wins(struct verdict *verdict);
/* Without such a problem: the speed-up over the baseline. */
void say_speedup_over_baseline(struct verdict *verdict);

#endif
