/* What --dry-run can tell of a search without measuring. */
#include "tuner/tuner.h"

#include "supervisor/case_json.h"
#include "supervisor/signals.h"
#include "supervisor/worker_pool.h"
#include "tuner/chooser.h"
#include "util/memory.h"

#include <stdio.h>

enum {
    USUAL_MULTIPROCESSORS = 128 /* the value of sm_count with no GPU to ask */
};

char *tuner_describe(const struct plan_case *one)
{
    struct space space;
    space_open(&space, one);
    struct strings keys = {0};
    for (size_t i = 0; i < space.axis_count; i++)
        strings_add(&keys, param_label(&one->experiment->plugin->params[space.axes[i]->param]));
    char *joined = strings_join(&keys, ", ");
    char *text =
        format_text("(searching %s%.0f configurations of %s)", space.listed ? "" : "up to ",
                    (double)(space.listed ? space.listed_count : space.points), joined);
    free(joined);
    strings_free(&keys);
    space_close(&space);
    return text;
}

union value *tuner_some_configuration(const struct plan_case *one)
{
    const size_t size = one->experiment->plugin->param_count * sizeof(union value);
    union value *values = memcpy(allocate_zeroed(size + 1, 1), one->values, size);
    if (!one->searched)
        return values;
    struct space space;
    struct chooser chooser;
    json_t *defaults = case_tuning(one, one->values);
    uint64_t point = 0;
    space_open(&space, one);
    chooser_open(&chooser, &space, TUNE_EXHAUSTIVE, 0);
    if ((space_find(&space, defaults, &point) && space_allows(&space, point)) ||
        chooser_next(&chooser, &point))
        memcpy(values, space_values(&space, point), size);
    chooser_close(&chooser);
    space_close(&space);
    json_decref(defaults);
    return values;
}

struct totals {
    size_t compiled, skipped, failed;
};

static void take_reply(void *context, const struct pool_job *job, const json_t *reply)
{
    struct totals *totals = context;
    totals->compiled += reply_is_ok(reply);
    totals->failed += reply_failed(reply);
    const bool skipped = reply && !reply_is_ok(reply) && !reply_failed(reply);
    /* Skips tend to have one cause, so only the first is shown. */
    if (reply_failed(reply) || (skipped && totals->skipped++ == 0))
        complain("%s: %s: %s", job->name, status_name(reply_status(reply)), reply_message(reply));
}

static char *configuration_name(const struct plan_case *one, const union value *values)
{
    char *text = case_text(one), *tuning = case_tuning_text(one, values);
    const bool is_tuned = *tuning;
    char *name = format_text("%s: %s%s%s", one->experiment->name, text, is_tuned ? " " : "",
                             is_tuned ? tuning : "");
    free(tuning);
    free(text);
    return name;
}

static void compile_case(struct worker_pool *pool, const struct host *host,
                         const struct plan_case *one)
{
    struct space space;
    struct chooser chooser;
    space_open(&space, one);
    chooser_open(&chooser, &space, TUNE_EXHAUSTIVE, 0);
    for (uint64_t point = 0; !interrupted() && chooser_next(&chooser, &point);) {
        const union value *values = space_values(&space, point);
        struct request request = case_request(REQUEST_COMPILE, host, one, values);
        request.one.searching = one->searched;
        request.one.compiles_ahead = true;
        const struct pool_job job = {one, configuration_name(one, values),
                                     one->experiment->settings.timeout};
        pool_send(pool, job, request);
    }
    chooser_close(&chooser);
    space_close(&space);
}

bool tuner_compile_all(const struct plan *plan, const bool *is_chosen, int capability)
{
    struct host *host = host_describe((struct device_choice){0}, 0);
    if (!host)
        return false;
    host->gpu.capability = capability;
    host->gpu.multiprocessors = USUAL_MULTIPROCESSORS;
    struct totals totals = {0};
    struct worker_pool pool = {host->cpu.cores, take_reply, .context = &totals};
    bool has_opencl = false;
    for (size_t i = 0; i < plan->case_count; i++) {
        if (!is_chosen[i] || !plan->cases[i].variant->compiled)
            continue;
        if (backend_info(plan->cases[i].variant->backend)->compiles_in_driver)
            has_opencl = true;
        else
            compile_case(&pool, host, &plan->cases[i]);
    }
    pool_finish(&pool);
    if (has_opencl)
        complain("the OpenCL variants are left out, since only their device can compile them");
    fprintf(stderr, "for sm_%d: %zu compiled, %zu skipped, %zu did not compile\n", capability,
            totals.compiled, totals.skipped, totals.failed);
    host_free(host);
    return totals.failed == 0;
}
