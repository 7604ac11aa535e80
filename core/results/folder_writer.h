/* Writing a results folder. Each function that fails has complained. */
#ifndef PERFLAB_RESULTS_FOLDER_WRITER_H
#define PERFLAB_RESULTS_FOLDER_WRITER_H

#include "results/cases_file.h"
#include "results/run_file.h"
#include "util/exit_status.h"

#include <jansson.h>
#include <sys/types.h>

struct folder {
    char *path;
    int cases;   /* cases.jsonl, locked for as long as it is open */
    off_t whole; /* where its last whole record ends */
    struct run_file run;
    bool is_default;
};

struct folder_request {
    const char *out; /* NULL for a new folder under results/, or with `resume` the latest */
    const char *config_path;
    const char *config_text;
    bool resume;
    struct shard_place shard;
    size_t case_count;
    const struct host *host;
};

/* Locks the folder and adds the host, once it is clear that nothing in it would be lost or mixed
 * with something else. folder_close must follow either way. */
enum exit_status folder_open(struct folder *folder, const struct folder_request *request);
void folder_close(struct folder *folder);

/* Hands over each stored record, and cuts off a torn last line. `take` returns false for a record
 * that cannot be of this run. */
bool folder_replay(struct folder *folder, case_line_taker *take, void *context);

bool folder_append(struct folder *folder, const json_t *record);
/* Hands over each record to be changed, and then replaces them all at once. One that is left empty
 * is dropped. */
bool folder_amend(struct folder *folder, case_line_taker *amend, void *context);
/* Fills a new folder with those records of another that `places` gives a new case: it has an item,
 * or -1, for each case of the other. They then name that folder as `kept_from`. */
bool folder_take_records(struct folder *folder, const char *source, const long long *places,
                         size_t count);
bool folder_save_run(const struct folder *folder);

#endif
