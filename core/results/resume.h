/* Whether a folder holds the start of the run that is asked for. */
#ifndef PERFLAB_RESULTS_RESUME_H
#define PERFLAB_RESULTS_RESUME_H

#include "results/folder_writer.h"

/* Replaces folder->run by the stored run.json, if that is of the same experiment, shard, plugins
 * and inputs. Otherwise it names what changed and returns false. */
bool resume_run(struct folder *folder, const struct folder_request *request);

#endif
