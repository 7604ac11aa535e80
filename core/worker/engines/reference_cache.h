/* What a reference has given, kept beyond this worker so that it runs once a problem. */
#ifndef PERFLAB_WORKER_ENGINES_REFERENCE_CACHE_H
#define PERFLAB_WORKER_ENGINES_REFERENCE_CACHE_H

#include "worker/engines/workload.h"

/* Some of a problem's data, under a name. */
struct cached_data {
    const char *name;
    struct spans spans;
};

void cached_data_add(struct cached_data *data, void *memory, size_t bytes);
/* The reference's answers, and the inputs that its command makes. The caller frees the spans. */
struct cached_data cached_answers(const struct workload *workload);

/* Fills the spans, or stops the case as the reference did before. If neither, it notes that
 * `origin` has begun, and reference_cache_store must follow. */
perflab_status reference_cache_load(perflab_case *c, const struct cached_data *data,
                                    const char *origin, bool *is_cached);
/* True if another worker can now recall the data. A failure is kept only if it has a message. */
bool reference_cache_store(perflab_case *c, const struct cached_data *data, perflab_status status,
                           const char *message);

/* For data that goes to the next worker once. The first leaves the cause of a failure in errno; the
 * second gives false if there is none. */
bool reference_cache_hand_over(perflab_case *c, const struct cached_data *data);
bool reference_cache_take(perflab_case *c, const struct cached_data *data);

#endif
