#include "cluster/shard_folder.h"

#include "protocol/reply.h"
#include "results/cases_file.h"
#include "results/folder_files.h"
#include "util/files.h"
#include "util/memory.h"

#include <errno.h>
#include <string.h>

/* The winners are written after the last record. */
bool shard_is_finished(const struct shard *shard)
{
    char *winners = format_text("%s/" WINNERS_FILE, shard->folder);
    const bool finished =
        shard->done >= shard->expected && (!shard->has_winner || is_file(winners));
    free(winners);
    return finished;
}

bool shard_open(struct shard *shard, const char *folder)
{
    *shard = (struct shard){.folder = folder};
    const struct run_file *run = &shard->run;
    if (!run_file_read(&shard->run, folder))
        return false;
    if (!run->is_shard) {
        complain("%s is not a shard: it was not made by run --shard", folder);
    } else if (run->shard.index < 1 || run->shard.index > run->shard.count ||
               run->shard.count > MAX_SHARDS || run->case_count < 0 || !*run->config_hash ||
               !run->host_count) {
        complain("%s/" RUN_FILE
                 " is damaged: it lacks a valid shard, config_hash, case_count or hosts",
                 folder);
    } else {
        shard->index = (size_t)run->shard.index;
        shard->count = (size_t)run->shard.count;
        shard->expected = (size_t)run->case_count;
        return true;
    }
    return false;
}

struct shard_reader {
    struct shard *shard;
    size_t first_host;
};

static bool take_line(void *context, const struct case_line *line)
{
    const struct shard_reader *reader = context;
    struct shard *shard = reader->shard;
    if (!line->has_newline)
        return true;
    if (line->place < 0 || line->host < 0 || (size_t)line->host >= shard->run.host_count) {
        complain("%s:%d: this record is damaged", line->path, line->number);
        return false;
    }
    const struct shard_record read = {
        .line = case_line_renumbered(line, reader->first_host),
        .round = line->round,
        .place = line->place,
        .is_result = line->phase != PHASE_SEARCH,
        .order = shard->record_count,
        .shard = shard->index,
    };
    *APPEND(shard->records, shard->record_count) = read;
    shard->done += read.is_result;
    shard->has_winner |= line->phase == PHASE_FINAL && reply_is_ok(line->record);
    return true;
}

bool shard_read_records(struct shard *shard, size_t first_host)
{
    char *path = format_text("%s/" CASES_FILE, shard->folder);
    const bool has_begun = is_file(path); /* a shard may have been stopped before its first case */
    free(path);
    return !has_begun ||
           cases_file_read(shard->folder, take_line, &(struct shard_reader){shard, first_host});
}

void shard_free(struct shard *shard)
{
    for (size_t i = 0; i < shard->record_count; i++)
        free(shard->records[i].line);
    free(shard->records);
    run_file_free(&shard->run);
}
