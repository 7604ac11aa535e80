/* What a worker can be asked. Each gives the reply. */
#ifndef PERFLAB_WORKER_SERVE_H
#define PERFLAB_WORKER_SERVE_H

#include "worker/session.h"

/* A whole case, from setup to the second verification. */
json_t *serve_measure(struct session *session, const struct request *request);

/* A case held open, so that two workers can take turns: hold, any number of bursts, release. */
json_t *serve_hold(struct session *session, const struct request *request);
json_t *serve_burst(struct session *session, const struct request *request);
json_t *serve_release(struct session *session, const struct request *request);

/* A case with only a few samples, and then whether verify notices an injected fault. */
json_t *serve_audit(struct session *session, const struct request *request);
/* One verified call and nothing else, for a sanitizer to watch. */
json_t *serve_call(struct session *session, const struct request *request);

/* These follow a case that was right, and may harm the worker. The first perturbs the variant, and
 * warns of what it finds; the second is for dropped_terms.h; the third traces one call on a GPU. */
json_t *serve_perturb(struct session *session, const struct request *request);
json_t *serve_test_staging(struct session *session, const struct request *request);
json_t *serve_test_terms(struct session *session, const struct request *request);
json_t *serve_trace(struct session *session, const struct request *request);

/* A GPU case again, for its kernels' times or its counters; and a verified call for a profiler. */
json_t *serve_timeline(struct session *session, const struct request *request);
json_t *serve_count(struct session *session, const struct request *request);
json_t *serve_locate(struct session *session, const struct request *request);
json_t *serve_profile(struct session *session, const struct request *request);
/* A CPU case again, for its hot lines and what holds them back. */
json_t *serve_sample(struct session *session, const struct request *request);

/* The buffers that setup declares; and whether an INI variant's names all stand for something. */
json_t *serve_declare(struct session *session, const struct request *request);
/* Fills the kernel cache ahead of the worker that measures. */
json_t *serve_compile(struct session *session, const struct request *request);

/* These two need no plugin. */
json_t *serve_host(struct session *session, const struct request *request);
json_t *serve_ceiling(struct session *session, const struct request *request);

#endif
