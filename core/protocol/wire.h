/* Between supervisor and worker: a socket that carries one JSON object a line. A request goes
 * one way (request.h), and its reply comes back (reply.h). */
#ifndef PERFLAB_PROTOCOL_WIRE_H
#define PERFLAB_PROTOCOL_WIRE_H

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* Ends a worker whose call has run for too long. */
#define WATCHDOG_SIGNAL SIGVTALRM

enum {
    WORKER_CHANNEL = 3 /* the worker's descriptor for it */
};

static inline bool protocol_send(int channel, const json_t *message)
{
    char *line = json_dumps(message, JSON_COMPACT);
    const size_t length = line ? strlen(line) : 0;
    if (line)
        line[length] = '\n';
    size_t sent = 0;
    for (ssize_t part = 0; line && sent <= length && (part >= 0 || errno == EINTR);
         sent += part > 0 ? (size_t)part : 0)
        part = send(channel, line + sent, length + 1 - sent, MSG_NOSIGNAL);
    free(line);
    return sent > length;
}

/* Names a folder with the two control pipes of a perf that has started the worker. */
#define PERF_VARIABLE "PERFLAB_PERF_PIPES"
#define PERF_COMMANDS "commands"
#define PERF_ANSWERS "answers"

#endif
