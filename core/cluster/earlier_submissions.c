/* What earlier submissions left. A task would refuse a foreign shard too, but only after its wait
 * in the queue. */
#include "cluster/submission.h"

#include "cluster/shard_folder.h"
#include "results/folder_files.h"
#include "util/memory.h"

#include <unistd.h>

enum {
    LONGEST_JOB_LIST = 4096
};

static bool holds(const char *folder, const char *name)
{
    char *path = format_text("%s/%s", folder, name);
    const bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

static bool is_free(const struct job *job)
{
    /* With shards beside them, records and a config may be from a merge that was cut short. */
    const bool was_submitted = holds(job->shards, "task.sh");
    const char *obstacle = NULL;
    for (const struct folder_file *file = folder_files; !obstacle && file->name; file++)
        if ((!was_submitted || file->is_derived || text_equal(file->name, RUN_FILE)) &&
            holds(job->out, file->name))
            obstacle = file->name;
    if (!obstacle && !was_submitted && holds(job->shards, CONFIG_FILE))
        obstacle = "shards/" CONFIG_FILE;
    if (obstacle)
        complain("%s already holds results (%s), which are never overwritten; choose another --out",
                 job->out, obstacle);
    return !obstacle;
}

static size_t read_job_list(const struct job *job, struct job_id ids[JOB_COUNT])
{
    char *path = format_text("%s/jobs", job->shards);
    char *text = is_file(path) ? read_file(path, LONGEST_JOB_LIST, NULL) : NULL;
    struct strings lines = strings_split(text, "\n");
    size_t count = 0;
    for (size_t i = 0; i < lines.count && count < JOB_COUNT; i++)
        count += job_id_parse(lines.items[i], &ids[count]);
    strings_free(&lines);
    free(text);
    free(path);
    return count;
}

static bool earlier_jobs_have_ended(const struct job *job)
{
    struct job_id ids[JOB_COUNT];
    struct job_state states[JOB_COUNT];
    const size_t count = slurm_is_installed() ? read_job_list(job, ids) : 0;
    if (count && !slurm_query(ids, states, count)) {
        complain("cannot tell whether job %lu is still working on %s", ids[0].number, job->out);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (states[i].running || states[i].waiting) {
            complain("job %lu is still working on %s; wait for it, or scancel it", ids[i].number,
                     job->out);
            return false;
        }
    }
    return true;
}

static bool has_same_files(const struct shard *shard, const struct plan *plan)
{
    const struct host *host = shard->run.hosts[0];
    const char *changed = NULL;
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct plugin_info *plugin = plan->experiments[i].plugin;
        if (!text_equal(hash_among(&host->plugins, plugin->name), plugin->digest.hex))
            changed = plugin->path;
    }
    for (size_t i = 0; i < plan->input_count; i++) {
        const struct input_file *input = &plan->inputs[i];
        if (!text_equal(hash_among(&host->inputs, input->path), input->digest.hex))
            changed = input->path;
    }
    for (size_t i = 0; !changed && i < shard->run.host_count; i++)
        changed = host_changed_input(shard->run.hosts[i], NULL);
    if (changed)
        complain("%s has changed since %s was measured; choose another --out", changed,
                 shard->folder);
    return !changed;
}

static bool is_ours(const struct shard *shard, const struct submission *submission,
                    const struct plan *plan)
{
    const struct digest digest = digest_bytes(submission->config, strlen(submission->config));
    if (!text_equal(shard->run.config_hash, digest.hex))
        complain("%s was run from another config, or with other options; repeat those, or choose "
                 "another --out",
                 shard->folder);
    else if (shard->count != submission->job.shard_count)
        complain("%s is one of %zu shards; submit with --shards %zu, or choose another --out",
                 shard->folder, shard->count, shard->count);
    else
        return has_same_files(shard, plan);
    return false;
}

/* Sets `unfinished` for one shard. */
static bool check_shard(const struct submission *submission, const struct plan *plan, size_t index,
                        bool *unfinished)
{
    char *folder = format_text("%s/%zu", submission->job.shards, index);
    struct shard shard = {0};
    const bool started = holds(folder, RUN_FILE);
    const bool sound =
        !started || (shard_open(&shard, folder) && is_ours(&shard, submission, plan) &&
                     shard_read_records(&shard, 0));
    *unfinished = !started || !shard_is_finished(&shard);
    shard_free(&shard);
    free(folder);
    return sound;
}

/* "1-3,7" */
static char *array_text(const bool *unfinished, size_t count)
{
    struct strings ranges = {0};
    for (size_t first = 1; first <= count; first++) {
        if (!unfinished[first])
            continue;
        size_t last = first;
        while (last < count && unfinished[last + 1])
            last++;
        *APPEND(ranges.items, ranges.count) =
            last > first ? format_text("%zu-%zu", first, last) : format_text("%zu", first);
        first = last;
    }
    char *text = strings_join(&ranges, ",");
    strings_free(&ranges);
    return text;
}

bool submission_find_unfinished(struct submission *submission, const struct plan *plan)
{
    const struct job *job = &submission->job;
    submission->config = plan_config_text(plan);
    bool *unfinished = allocate_zeroed(job->shard_count + 1, sizeof *unfinished);
    bool sound = is_free(job) && earlier_jobs_have_ended(job);
    for (size_t index = 1; sound && index <= job->shard_count; index++)
        sound = check_shard(submission, plan, index, &unfinished[index]);
    submission->tasks = array_text(unfinished, job->shard_count);
    free(unfinished);
    return sound;
}
