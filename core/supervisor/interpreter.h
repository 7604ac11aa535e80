/* Which Python a worker runs in. A Python variant has a worker to itself, so that it finds no other
 * variant's imports, patches or cached memory. */
#ifndef PERFLAB_SUPERVISOR_INTERPRETER_H
#define PERFLAB_SUPERVISOR_INTERPRETER_H

#include "protocol/plugin_info.h"
#include "protocol/request.h"

struct hosting {
    const struct variant_spec *code;  /* whose interpreter it is; NULL for a worker with none */
    const struct variant_spec *owner; /* the Python variant that it is for; or NULL */
    const char *modules;              /* to import first, with blanks between them; or NULL */
};

/* Only the second gives the modules, since it reads the variant's files for them. */
struct hosting hosting_for(const struct plugin_info *plugin, const struct request *request);
struct hosting hosting_to_start(const struct plugin_info *plugin, const struct request *request);
/* Whether a worker that was started so can take that request. */
bool hosting_suits(struct hosting hosting, const struct plugin_info *plugin,
                   const struct request *request);

/* Its path, to be freed; NULL if there is no such interpreter. */
char *interpreter_of(struct hosting hosting);
/* Adds the words that come before the worker's own. If there is no such interpreter, it leaves the
 * reason in the environment instead, for the worker to give. */
void add_interpreter(struct strings *words, struct hosting hosting);

#endif
