#ifndef PERFLAB_SUPERVISOR_RESUME_H
#define PERFLAB_SUPERVISOR_RESUME_H

#include "supervisor/folder.h"

/* Replaces folder->run by the stored run.json, if that is of the same experiment, shard, plugins
 * and inputs. Otherwise it names what changed and returns false. */
bool resume_run(struct folder *folder, const struct folder_request *request);

#endif
