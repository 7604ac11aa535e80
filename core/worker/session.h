/* What a worker keeps between requests, and the steps that the requests about a case share. */
#ifndef PERFLAB_WORKER_SESSION_H
#define PERFLAB_WORKER_SESSION_H

#include "protocol/request.h"
#include "worker/timing/stopwatch.h"

struct session {
    const struct loaded_plugin *loaded;
    struct problem *problem; /* kept for the next case, which often shares it */
    struct strings warmed;   /* libraries and variants that earlier cases have used */
    bool has_run_variant, has_run_reference, has_started_gpu;
    double start_seconds, longest_setup_seconds; /* what a fresh worker would have to spend again */

    /* The open case. */
    struct stopwatch watch;
    struct output_monitor monitor;
    double first_call_seconds, prepare_seconds, first_run_seconds;
    bool warm_start, has_changed_statics;
    bool needs_new_state; /* a variant that is chosen must start with none from before */
    int threads_worked;   /* in an INI variant's first call; 0 if unknown */
};

struct problem_spec problem_spec_of(const struct case_request *request);

void session_free(struct session *session);

/* Frees the kept problem unless it is the request's. */
void session_drop_other_problem(struct session *session, const struct case_request *request);

/* Sets up, prepares, makes the first call and verifies it. session_close must follow either way. */
bool session_open(struct session *session, const struct case_request *request);
/* Two of its steps, for requests that make their own calls. The second may be repeated after
 * problem_release. */
bool session_enter(struct session *session, const struct case_request *request);
bool session_prepare(struct session *session, const struct case_request *request, int fill_pattern);
/* The first half of that, which loads the variant. */
bool session_choose(struct session *session, const struct case_request *request, int fill_pattern);
/* Runs again on fresh poison and other guard zones, and verifies that. */
bool session_verify_again(struct session *session);
/* Releases the variant, and gives the reply. */
json_t *session_close(struct session *session);

/* The files and libraries that this worker has compiled or loaded, with their hashes. */
void put_code_identity(json_t *reply);
/* The status, message and warnings so far. */
json_t *problem_reply(const struct problem *problem);
/* The first call tells how many threads work, unless it compiles. Then this makes another. */
bool session_count_threads(struct session *session);

#endif
