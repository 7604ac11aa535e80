#include "cli/sources.h"

#include "util/memory.h"

#include <stdlib.h>

static bool label_is_taken(const struct sources *sources, const char *label)
{
    for (size_t i = 0; i < sources->count; i++)
        if (text_equal(sources->studies[i]->results->label, label))
            return true;
    return false;
}

bool read_sources(struct sources *sources, const struct strings *operands)
{
    for (size_t i = 0; i < operands->count; i++) {
        struct results *results = results_read_operand(operands->items[i]);
        if (!results)
            return false;
        const bool taken = label_is_taken(sources, results->label);
        *APPEND(sources->studies, sources->count) = study_new(results);
        if (taken) {
            complain("two folders have the label '%s'; give each its own, as in old=DIR new=DIR",
                     results->label);
            return false;
        }
    }
    return sources->count > 0;
}

void sources_free(struct sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        struct results *results = (struct results *)sources->studies[i]->results;
        study_free(sources->studies[i]);
        results_free(results);
    }
    free(sources->studies);
}

bool read_config(struct outline **config, const char *path)
{
    struct diagnostics diagnostics = {0};
    *config = path ? outline_read(path, &diagnostics) : NULL;
    return !diagnostics_report(&diagnostics);
}
