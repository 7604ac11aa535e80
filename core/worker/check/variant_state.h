/* What a variant keeps in this process from one call to the next, outside its buffers: memory that
 * a cold call must not find cached, variables that might hold an answer, and shared libraries. */
#ifndef PERFLAB_WORKER_CHECK_VARIANT_STATE_H
#define PERFLAB_WORKER_CHECK_VARIANT_STATE_H

#include "worker/device/cpu/footprint.h"
#include "worker/problem/problem.h"

struct state_watch {
    struct footprint_mark mark;
    size_t library_count;
    struct spans problem_memory;
    uint64_t statics_sum, problem_sum;
};

/* These two go round the chosen variant's prepare and first call. The second fills its footprint,
 * and tells whether it has changed a static variable that outlasts the case: now, or in the
 * brief measurements before this one. */
struct state_watch state_watch_begin(struct problem *problem);
bool state_watch_end(struct state_watch *watch, struct problem *problem, bool is_brief);

/* Of the chosen variant's static and thread-local variables that outlast its case. */
uint64_t statics_checksum(const struct problem *problem);

/* Notes as the chosen variant's those that were loaded after there had been `count`. */
void note_new_libraries(const struct problem *problem, size_t count);
/* The paths of the shared libraries that the chosen variant runs with. The caller frees them. */
struct strings variant_libraries(const struct problem *problem);
/* Adds those that a plugin is linked with to the code_hashes, as one. */
void note_plugin_libraries(const struct loaded_plugin *loaded);

/* After a stage: adds to the footprint whatever the variant has allocated since its first call. */
void state_follow_staging(struct problem *problem);

#endif
