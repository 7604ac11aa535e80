#include "supervisor/exam_rota.h"

#include "util/strbuf.h"

#include <stdlib.h>

#define SPARE_SECONDS 0.3
#define SPARE_SHARE 0.02 /* of the time spent measuring */

/* All but the numbers of a problem and the threads: what is likely to choose the code that runs. */
static char *kind_of(const struct plan_case *one, const struct case_request *request)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    char *tuning = json_dumps(request->tuning, 0);
    struct strbuf kind = {0};
    strbuf_format(&kind, "%s\n%s\n%d\n%s", plugin->name, request->variant, request->hot, tuning);
    for (size_t p = 0; p < plugin->param_count; p++)
        if (plugin->params[p].type == PERFLAB_CHOICE && !plugin->params[p].tunable)
            strbuf_format(&kind, "\n%s", one->values[p].text);
    free(tuning);
    return strbuf_take(&kind);
}

static bool is_new(struct exam_rota *rota, const char *kind, const char *experiment)
{
    char *key = format_text("%s\n%s", kind, experiment);
    const bool is_known = map_get(&rota->kinds, key);
    map_put(&rota->kinds, key, rota);
    free(key);
    return !is_known;
}

static bool is_of_last_problem(const struct plan *plan, const struct plan_case *one)
{
    const struct experiment *experiment = one->experiment;
    return one->problem == plan->cases[experiment->first_case + experiment->case_count - 1].problem;
}

enum exam_duty rota_next(struct exam_rota *rota, const struct plan_case *one,
                         const struct case_request *request)
{
    if (!rota->plan)
        return EXAM_THOROUGH;
    /* The rivals on a problem are treated alike. */
    if (!rota->last || rota->last->experiment != one->experiment ||
        rota->last->problem != one->problem)
        rota->has_spare_time = rota->spare_exam_seconds + rota->last_exam_seconds <
                               SPARE_SECONDS + SPARE_SHARE * rota->measuring_seconds;
    rota->last = one;
    char *kind = kind_of(one, request);
    const bool is_first = is_new(rota, kind, "");
    const bool is_due =
        is_of_last_problem(rota->plan, one) && is_new(rota, kind, one->experiment->name);
    free(kind);
    if (is_first || rota->is_strict || rota->takes_all)
        return is_first && rota->is_strict ? EXAM_AFRESH : EXAM_THOROUGH;
    return is_due ? EXAM_DUE : rota->has_spare_time ? EXAM_IN_SPARE_TIME : EXAM_NONE;
}

static char *hang_key(const struct plan_case *one, enum exam_reach reach)
{
    return format_text("%s\n%s\n%d", one->experiment->plugin->name, one->variant->name, reach);
}

enum exam_reach rota_reach(const struct exam_rota *rota, const struct plan_case *one)
{
    enum exam_reach reach = REACH_ANY_INPUTS;
    for (bool hangs = true; hangs && reach < REACH_REAL_INPUTS; reach += hangs) {
        char *key = hang_key(one, reach);
        hangs = map_get(&rota->hangs, key);
        free(key);
    }
    return reach;
}

void rota_note_hang(struct exam_rota *rota, const struct plan_case *one, enum exam_reach reach)
{
    char *key = hang_key(one, reach);
    map_put(&rota->hangs, key, rota);
    free(key);
}

void rota_free(struct exam_rota *rota)
{
    map_free(&rota->kinds);
    map_free(&rota->hangs);
}
