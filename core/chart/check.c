#include "chart/check.h"

#include "chart/spec.h"
#include "util/memory.h"
#include "util/scan.h"

static void add_keys(struct vocabulary *known, const struct study_part *part)
{
    for (size_t i = 0; i < part->outcome_count; i++) {
        const struct record *record = part->outcomes[i].record;
        const struct fields *lists[] = {&record->params, &record->tuning, &record->derived};
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            for (size_t j = 0; j < lists[list]->count; j++)
                add_once(&known->keys, lists[list]->items[j].name);
    }
    vocabulary_add_core_keys(known);
}

void check_against_results(const struct chart_spec *spec, const struct sources *sources,
                           const struct outline *file, struct diagnostics *diagnostics)
{
    struct vocabulary known = {0};
    vocabulary_add_experiments(&known, file);
    for (size_t i = 0; i < sources->count; i++) {
        const struct study *study = sources->studies[i];
        vocabulary_add_experiments(&known, study->results->outline);
        for (size_t j = 0; j < study->part_count; j++) {
            add_once(&known.experiments, study->parts[j].experiment->name);
            if (spec_takes_experiment(spec, study->parts[j].experiment->name))
                add_keys(&known, &study->parts[j]);
        }
    }
    spec_check_names(spec, &known, diagnostics);
    vocabulary_free(&known);
}
