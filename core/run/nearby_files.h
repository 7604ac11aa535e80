/* The files near an experiment that code might use. */
#ifndef PERFLAB_RUN_NEARBY_FILES_H
#define PERFLAB_RUN_NEARBY_FILES_H

#include "util/text.h"

/* A source, a library or an array, or a file with one of `suffixes`; and not a hidden one. */
bool may_be_used(const char *path, const struct strings *suffixes);

/* Those in a folder and `depth` levels below it, apart from results and Python's environments. A
 * very large tree is cut short. The caller frees each list. */
struct strings files_below(const char *folder, int depth, const struct strings *suffixes);
/* The real paths of those that a text file names relative to itself. */
struct strings files_named_in(const char *path, const struct strings *suffixes);

#endif
