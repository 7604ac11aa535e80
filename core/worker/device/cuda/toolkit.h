/* Where the CUDA toolkit is. It is looked for at run time, also in a build without CUDA. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_TOOLKIT_H
#define PERFLAB_WORKER_DEVICE_CUDA_TOOLKIT_H

#include "util/text.h"

#define LIBRARY_PATH_VARIABLE "PERFLAB_LIBRARY_PATH"

/* Where its libraries may be, and where its headers are; the likeliest first. */
struct strings toolkit_library_folders(void);
struct strings toolkit_include_folders(void);

#endif
