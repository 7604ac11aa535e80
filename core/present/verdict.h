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
    const struct outcome *topic;         /* what "it" means in the current line; or NULL */
    struct outcome_list compared;        /* the pairs that have been compared, one after another */
    size_t failures_told, suspects_told; /* how many such cases it has spoken of */
    struct strings lines;
    struct strbuf text; /* the current line */
};

/* verdict_phrases.c: the parts that sentences are made of. */

/* Gives the current line, ready for another sentence. */
struct strbuf *next_sentence(struct verdict *verdict);
/* Does nothing if the line is empty. */
void end_line(struct verdict *verdict);
/* Begins a sentence with "At the largest problem (n=4096), " or "At precision=f64, ", unless that
 * problem is in view or the only one. False if it added nothing. */
bool turn_to(struct verdict *verdict, const struct problem_group *problem);
/* Begins a sentence about a case of that problem, with "It" if the case is the topic. */
void begin_about(struct verdict *verdict, const struct problem_group *problem,
                 const struct outcome *outcome);
/* Adds "cpu/blas (MKL, 8 threads, block=64)": the variant, with those of its keys that were swept.
 */
void add_swept_variant(struct verdict *verdict, const struct outcome *outcome);
/* Adds ", at lower precision (tf32)," where that holds. */
void add_reduced(struct strbuf *text, const struct outcome *outcome);
/* Adds "3.10x faster", "1.20x slower" or "about as fast", and gives the word that would follow. */
const char *add_relation(struct strbuf *text, struct interval own, struct interval other);

/* "It takes 1.20 ms (3.40 GFLOP/s)." `with_settings` adds its threads and swept keys. */
void say_time(struct verdict *verdict, const struct problem_group *problem,
              const struct outcome *outcome, bool with_settings);
/* "It is 3.10x faster than the baseline, cpu/plain (1 thread)." False, with nothing said, if these
 * two have been compared before. */
bool say_comparison(struct verdict *verdict, const struct problem_group *problem,
                    const struct outcome *subject, const struct outcome *other);
/* The same, and where one of the two runs on the CPU and the other does not, again with transfers.
 */
void say_comparison_with_transfers(struct verdict *verdict, const struct problem_group *problem,
                                   const struct outcome *subject, const struct outcome *other);

/* verdict_own.c: the variants that the experiment file defines. */

/* Which of them fail, are suspect or are correct. */
void say_whether_own_are_correct(struct verdict *verdict);
/* How fast the best of them is, and against what. False if none has a result that counts. */
bool say_own_speed(struct verdict *verdict);

/* verdict_ranking.c: which variant is fastest. */

/* Another variant, or another of a swept tunable's choices, such as a library. */
bool is_alternative(const struct outcome *other, const struct outcome *best);
/* The fastest alternative, or other tuning of the same variant, that `best` has not clearly beaten;
 * or else the runner-up. `filter` may be NULL. NULL if there is none. */
const struct outcome *closest_alternative(const struct problem_group *problem,
                                          const struct outcome *best, outcome_filter *filter);
/* The fastest case of the largest problem, its time, and the next. */
void say_best(struct verdict *verdict);
/* What qualifies a case's lead: tolerance, precision, and time that is spent outside the call. */
void say_caveats(struct verdict *verdict, const struct problem_group *problem,
                 const struct outcome *outcome);
/* Where threads are swept: the scaling of the fastest variant that `filter` lets through. */
void say_scaling(struct verdict *verdict, const struct problem_group *problem,
                 outcome_filter *filter);
/* Which variants are fastest on how many of the problems. */
void say_overall(struct verdict *verdict);

/* verdict_untimed.c */

/* Where the host takes longer over a call than the device does. */
void say_host_time(struct verdict *verdict, const struct problem_group *problem,
                   const struct outcome *best);
/* Where counting stage and collect would clearly cut the best case's lead. */
void say_staging_time(struct verdict *verdict, const struct problem_group *problem,
                      const struct outcome *best);

/* verdict_suite.c */

/* Where the problems are input files, their geometric mean. */
void say_suite(struct verdict *verdict);

/* verdict_speedup.c */

/* The GPU against the CPU, on the largest problem that has both. Its `problem` is NULL if none has.
 */
struct device_comparison main_comparison(const struct verdict *verdict);
/* Says whether the GPU is faster, with and without transfers, and from which size on. */
void say_whether_gpu_wins(struct verdict *verdict, const struct device_comparison *comparison);
/* Compares the best case that has a baseline with it, on the largest problem that has one. */
void say_speedup_over_baseline(struct verdict *verdict);

#endif
