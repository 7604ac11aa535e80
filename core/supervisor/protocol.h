/* Between supervisor and worker: a socket that carries one JSON object a line. A request names
 * what it wants in `ask`; every reply has a `status` as records do. */
#ifndef PERFLAB_SUPERVISOR_PROTOCOL_H
#define PERFLAB_SUPERVISOR_PROTOCOL_H

#include "util/files.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORKER_CHANNEL = 3 /* the worker's descriptor for it */
};

static inline bool protocol_send(int channel, const json_t *message)
{
    char *line = json_dumps(message, JSON_COMPACT);
    const size_t length = line ? strlen(line) : 0;
    if (line)
        line[length] = '\n';
    const bool sent = line && write_all(channel, line, length + 1);
    free(line);
    return sent;
}

#endif
