/* Files that come with the system or the CUDA toolkit. The compilers' versions stand for them. */
#ifndef PERFLAB_WORKER_DEVICE_SYSTEM_FILES_H
#define PERFLAB_WORKER_DEVICE_SYSTEM_FILES_H

#include "util/text.h"

/* Follows links. */
bool is_system_file(const char *path);

#endif
