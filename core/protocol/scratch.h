/* A command has one scratch folder, which outlasts its workers. Each worker gets the name of a
 * subfolder, which the supervisor removes when that worker has ended. */
#ifndef PERFLAB_PROTOCOL_SCRATCH_H
#define PERFLAB_PROTOCOL_SCRATCH_H

/* The environment variable that names the worker's subfolder. */
#define SCRATCH_VARIABLE "PERFLAB_WORKER_SCRATCH"

/* A file in that subfolder, while the worker runs code that is not the variant's. It holds a phrase
 * for the message of a crash or a timeout. */
#define ACTIVITY_FILE "activity"

#endif
