/* Other tools' results, made into a results folder. */
#ifndef PERFLAB_RESULTS_IMPORT_H
#define PERFLAB_RESULTS_IMPORT_H

#include "util/exit_status.h"
#include "util/text.h"

/* In a T4 file of several searches, begins the keys that tell them apart. */
#define T4_SEARCH_PREFIX "perflab."

/* In a T4 result, the true `invalidity` where that field has one which KTT knows. */
#define T4_INVALIDITY "perflab.invalidity"

struct import_request {
    const char *file, *format, *out;
    const char *device;            /* "cpu" or "gpu" where the file does not say; or NULL */
    const struct strings *renames; /* of keys, each as OLD=NEW */
    const char *name;              /* of a T4 search; NULL for the file's */
    const char *tag, *commit;      /* each may be NULL */
};

/* Complains, and writes nothing, if the file is damaged. */
enum exit_status import_results(const struct import_request *request);

#endif
