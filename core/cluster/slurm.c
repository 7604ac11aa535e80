#include "cluster/slurm.h"

#include "util/paths.h"
#include "util/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool slurm_is_installed(void)
{
    return is_on_path("sbatch");
}

/* Without the variables that would hide our jobs from squeue, or make an array of a single job. */
static bool run_slurm(const struct strings *command, struct strings *lines)
{
    return run_for_lines(
        command, (struct program_options){ERRORS_SHOWN, .unset = {"SQUEUE_", "SBATCH_ARRAY_INX="}},
        lines);
}

bool job_id_parse(const char *text, struct job_id *id)
{
    char *end = NULL;
    *id = (struct job_id){.number = strtoul(text, &end, 10)};
    if (*end == ';')
        snprintf(id->cluster, sizeof id->cluster, "%.*s", (int)strcspn(end + 1, "\n"), end + 1);
    return *text >= '1' && *text <= '9' && strchr(";\n", *end);
}

bool slurm_submit(const struct strings *command, struct job_id *id)
{
    struct strings lines = {0};
    const bool accepted = run_slurm(command, &lines);
    bool known = false;
    /* A site's wrapper may print more than the number. */
    for (size_t i = lines.count; accepted && !known && i-- > 0;)
        known = job_id_parse(lines.items[i], id);
    if (!known)
        complain(accepted ? "sbatch gave no job number" : "sbatch refused the job");
    strings_free(&lines);
    return known;
}

/* Asking for the jobs by number would fail once Slurm has forgotten them, as it does when it is
 * down; and sacct needs accounting, which may be off. */
bool slurm_query(const struct job_id *ids, struct job_state *states, size_t count)
{
    struct strings command = strings_split("squeue --noheader --all --array --format=%F,%T", " ");
    strings_format(&command, "--user=%lu", (unsigned long)getuid());
    strings_add(&command, "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED,STOPPED,COMPLETING");
    if (*ids->cluster)
        strings_format(&command, "--clusters=%s", ids->cluster);
    struct strings lines = {0};
    const bool answered = run_slurm(&command, &lines);
    memset(states, 0, count * sizeof *states);
    for (size_t i = 0; i < lines.count; i++) {
        char *state = NULL;
        const unsigned long number = strtoul(lines.items[i], &state, 10);
        for (size_t job = 0; job < count; job++) {
            const bool running =
                starts_with(state, ",RUNNING") || starts_with(state, ",COMPLETING");
            states[job].running += number == ids[job].number && running;
            states[job].waiting += number == ids[job].number && !running;
        }
    }
    strings_free(&lines);
    strings_free(&command);
    return answered;
}
