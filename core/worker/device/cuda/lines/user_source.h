/* Which of the lines behind an instruction is the user's, and what it says. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_LINES_USER_SOURCE_H
#define PERFLAB_WORKER_DEVICE_CUDA_LINES_USER_SOURCE_H

#include "protocol/hot_lines.h"
#include "worker/device/cuda/lines/cubin.h"

struct user_source {
    const char *given; /* the text that a plugin has given to NVRTC; or NULL */
    struct map files;
    struct arena arena;
};

/* Sets the file, the number and the text of the innermost such line. Nothing, if there is none. */
void find_users_line(struct user_source *source, const struct source_place *place,
                     struct hot_line *line);
void user_source_free(struct user_source *source);

#endif
