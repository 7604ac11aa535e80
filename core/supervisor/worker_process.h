/* The supervisor's end of a worker process. Zero is a worker that has not started. */
#ifndef PERFLAB_SUPERVISOR_WORKER_PROCESS_H
#define PERFLAB_SUPERVISOR_WORKER_PROCESS_H

#include "protocol/plugin_info.h"
#include "protocol/reply.h"
#include "protocol/request.h"
#include "supervisor/interpreter.h"

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

struct worker {
    pid_t pid;
    int channel, lifeline;
    const struct plugin_info *plugin;  /* that it has loaded, or NULL */
    const struct variant_info *linked; /* whose own libraries it may have loaded, or NULL */
    struct hosting hosting;
    char *scratch;   /* a folder that it may make, or NULL */
    int start_error; /* why there is no process, as an errno */
    bool lacks_scratch;
    uint64_t requests;
    double renewal_seconds;     /* as its last reply said; NaN once it has a GPU */
    const char *const *wrapper; /* a command to run it under, ending with NULL; outlasts it */
    bool keeps_output;          /* the wrapper's is a result */
};

/* Starts a process if there is none for `plugin` (which may be NULL), and sends the request. */
void worker_send(struct worker *worker, const struct plugin_info *plugin,
                 const struct request *request);

/* The reply, or one made here for a crash or a timeout; NULL only when interrupted. The process
 * is ended if isolation.h says that the reply taints it. */
json_t *worker_receive(struct worker *worker, double timeout);

/* Both steps; and both again, if the reply wants a fresh process or a study of the reference. */
json_t *worker_ask(struct worker *worker, const struct plugin_info *plugin,
                   const struct request *request, double timeout);

/* Each returns once the process is gone, and its memory with it. */
void worker_stop(struct worker *worker);
void worker_kill(struct worker *worker);
/* A process takes a tenth of a second to give a GPU up. The first of these does not wait for that.
 * The second does, and so does the next request to any worker. */
void worker_dismiss(struct worker *worker);
void worker_await_dismissed(void);
/* Waits for as long as its wrapper takes to end. False unless that exits with 0. */
bool worker_finish(struct worker *worker);

#endif
