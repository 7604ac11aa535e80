/* The part of the profiling pass that finds the hot lines of CPU cases, within a time limit. */
#ifndef PERFLAB_RUN_CPU_SAMPLING_H
#define PERFLAB_RUN_CPU_SAMPLING_H

#include "results/study.h"
#include "supervisor/run_state.h"

/* All but the first two members start as zero. */
struct cpu_sampling {
    struct run *run;
    const char *config_path;
    struct worker worker;
    struct sampled_case {
        int line, threads;
        const struct experiment *experiment;
        double seconds; /* that it is expected to take */
    } * cases;
    size_t count;
    const struct experiment *experiment; /* of the last case */
    double seconds;                      /* that it has taken so far */
    bool has_ended;
};

/* Gives how many cases it has chosen. `subjects` are those that the verdict speaks of. */
size_t cpu_sampling_choose(struct cpu_sampling *sampling, const struct study_part *part,
                           const struct outcome_list *subjects);
bool cpu_sampling_wants(const struct cpu_sampling *sampling, const struct case_line *line);
/* Adds to the line's record its hot lines, or the reason why it has none. */
void cpu_sampling_take(struct cpu_sampling *sampling, const struct case_line *line);
void cpu_sampling_end(struct cpu_sampling *sampling);

#endif
