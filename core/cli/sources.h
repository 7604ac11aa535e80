/* The results folders and the file of sections that a command is given. Each reader complains. */
#ifndef PERFLAB_CLI_SOURCES_H
#define PERFLAB_CLI_SOURCES_H

#include "query/selection.h"

/* sources_free must follow either way. */
bool read_sources(struct sources *sources, const struct strings *operands);
void sources_free(struct sources *sources);
/* NULL gives NULL. */
bool read_config(struct outline **config, const char *path);

#endif
