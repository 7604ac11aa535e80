/* What the readers of each tool's format share. Private to this folder. */
#ifndef PERFLAB_RESULTS_IMPORTER_H
#define PERFLAB_RESULTS_IMPORTER_H

#include "results/import.h"
#include "util/arena.h"
#include "util/json.h"

/* A reader may leave a text in this field of a record. It becomes the key `options` where cases
 * differ in nothing else. */
#define IMPORTED_OPTIONS "options"

struct importer {
    const struct import_request *request;
    const char *stem; /* of the file's name */
    json_t *hosts, *records;
    struct map renamed; /* those of the request's renames that have been used */
    struct arena arena;
};

/* Complains and gives NULL if the file cannot be read. */
json_t *importer_read_file(const struct importer *importer);

/* Each gives false after importer_refuse. */
bool import_gbench(struct importer *importer, json_t *root);
bool import_nvbench(struct importer *importer, json_t *root);
bool import_t4(struct importer *importer, json_t *root);

/* Complains, with the file's name, and gives false. */
bool importer_refuse(const struct importer *importer, const char *format, ...) PRINTF_LIKE(2);

/* These two give what they have added, for the reader to fill. */
json_t *importer_add_host(struct importer *importer);
json_t *importer_add_record(struct importer *importer, const char *experiment, const char *device,
                            const char *name);

/* Into a record's `params` or `tuning`, under a name that an experiment file can spell. A text that
 * is a number becomes one. */
void importer_put_key(struct importer *importer, json_t *record, const char *table,
                      const char *name, const json_t *value);
/* From the samples, if there are any; otherwise `seconds` is all that is known. A time of
 * zero, which would win every comparison, makes the case an error. */
void put_time(json_t *record, double seconds, const double *samples, size_t count);
void put_mean_time(json_t *record, double seconds);
/* After either, for a file that has no samples. NaN, for what the file lacks, adds nothing. */
void put_spread(json_t *record, double relative_deviation, double count);
void put_failure(json_t *record, const char *status, const char *message);

/* Once all records are added, and unless they are trials: adds keys so that each is a case of its
 * own, and is ranked only on its own problem. With `has_tunables`, a key that only some cases have
 * is no part of the problem. */
bool importer_separate_cases(struct importer *importer, bool has_tunables);
/* Equal for the records of one case. */
const char *importer_case_of(struct importer *importer, const json_t *record);

/* NaN if it is no unit of time. */
double seconds_in_unit(const char *unit);
static inline bool is_time(double seconds)
{
    return seconds >= 0 && isfinite(seconds);
}

#endif
