/* A fork server is a Python process that has imported a framework, which takes seconds, and has run
 * none of the user's code. Its other end is python/perflab_adapter/fork_server.py. */
#ifndef PERFLAB_SUPERVISOR_FORK_SERVER_H
#define PERFLAB_SUPERVISOR_FORK_SERVER_H

#include "util/text.h"

#include <sys/types.h>

struct fork_request {
    const struct strings *words; /* the worker's command line */
    const char *scratch;
    int channel, lifeline; /* the worker's ends */
};

/* Gives the ID of a new worker, which is a child of this process. 0 if the server cannot make one,
 * or when interrupted. */
pid_t fork_server_ask(int server_channel, const struct fork_request *request);

#endif
