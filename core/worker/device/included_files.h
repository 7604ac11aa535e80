/* The files that a text may include, for the tools that do not list what they read: NVRTC, OpenCL
 * drivers and assemblers. */
#ifndef PERFLAB_WORKER_DEVICE_INCLUDED_FILES_H
#define PERFLAB_WORKER_DEVICE_INCLUDED_FILES_H

#include "util/text.h"

/* Gives the path of each, in `folder` and in every one that `options` name, and whatever the
 * conditions around its #include. False if there may be more, as when a macro names one. */
bool included_files(const char *source, const char *folder, const struct strings *options,
                    struct strings *files);

#endif
