/* `check --sanitize`: a GPU variant's cases under NVIDIA's compute-sanitizer. */
#ifndef PERFLAB_CLI_CHECK_SANITIZE_H
#define PERFLAB_CLI_CHECK_SANITIZE_H

#include "cli/check_cases.h"
#include "results/host.h"

/* NULL if it is not installed. The caller frees it. */
char *sanitizer_path(void);

struct sanitizer_result {
    char *text;    /* the first finding, or why it could not finish; NULL if all is well */
    bool is_fault; /* of the variant's */
};

/* Runs a few of a variant's cases, or all, under memcheck, racecheck and synccheck. The caller
 * frees the text. */
struct sanitizer_result sanitize_variant(const char *program, const struct checked_cases *cases,
                                         const struct host *host,
                                         const struct variant_info *variant, bool takes_all);

#endif
