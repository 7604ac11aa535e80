/* The files that a CUDA source may read as it is compiled. NVRTC does not list them. */
#ifndef PERFLAB_WORKER_DEVICE_INCLUDED_FILES_H
#define PERFLAB_WORKER_DEVICE_INCLUDED_FILES_H

#include "util/text.h"

/* A line with the path and digest of each, in every folder that `options` could find it in, and
 * whatever the conditions around its #include. NULL if a macro names one, so that there is no
 * telling. The caller frees it. */
char *included_files_digest(const char *source, const struct names *options);

#endif
