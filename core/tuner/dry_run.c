/* What --dry-run can tell of a search without measuring. */
#include "tuner/tuner.h"

#include "supervisor/case_json.h"
#include "supervisor/signals.h"
#include "tuner/chooser.h"
#include "tuner/compile_queue.h"
#include "util/memory.h"

#include <stdio.h>

enum {
    USUAL_MULTIPROCESSORS = 128 /* what sm_count stands for with no GPU to ask */
};

char *tuner_describe(const struct plan_case *one)
{
    struct space space;
    space_open(&space, one);
    struct strings keys = {0};
    for (size_t i = 0; i < space.axis_count; i++)
        strings_add(&keys, one->experiment->plugin->params[space.axes[i]->param].name);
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

struct counts {
    size_t compiled, skipped, failed;
};

static void count_reply(struct counts *counts, struct space *space, uint64_t point, json_t *reply)
{
    counts->compiled += reply_is_ok(reply);
    counts->failed += reply_failed(reply);
    const bool skipped = reply && !reply_is_ok(reply) && !reply_failed(reply);
    /* Skips tend to have one cause, so only the first is shown. */
    if (reply_failed(reply) || (skipped && counts->skipped++ == 0)) {
        char *tuning_text = case_tuning_text(space->one, space_values(space, point));
        char *text = case_text(space->one);
        complain("%s: %s %s: %s: %s", space->one->experiment->name, text, tuning_text,
                 status_name(reply_status(reply)), reply_message(reply));
        free(text);
        free(tuning_text);
    }
    json_decref(reply);
}

static void compile_case(const struct plan_case *one, const struct host *host,
                         struct counts *counts)
{
    struct space space;
    struct chooser chooser;
    struct compile_queue queue;
    space_open(&space, one);
    chooser_open(&chooser, &space, TUNE_EXHAUSTIVE, 0);
    compile_queue_open(&queue, &space, host, (size_t)host->cpu.cores);
    uint64_t point = 0;
    while (!interrupted()) {
        while (queue.count < queue.capacity && chooser_next(&chooser, &point))
            compile_queue_push(&queue, point);
        if (queue.count == 0)
            break;
        json_t *reply = compile_queue_pop(&queue, &point);
        count_reply(counts, &space, point, reply);
    }
    compile_queue_close(&queue);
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
    struct counts counts = {0};
    bool has_opencl = false;
    for (size_t i = 0; i < plan->case_count; i++) {
        if (!is_chosen[i] || !plan->cases[i].variant->compiled)
            continue;
        if (backend_info(plan->cases[i].variant->backend)->compiles_in_driver)
            has_opencl = true;
        else
            compile_case(&plan->cases[i], host, &counts);
    }
    if (has_opencl)
        complain("the OpenCL variants are left out, since only their device can compile them");
    fprintf(stderr, "for sm_%d: %zu compiled, %zu skipped, %zu did not compile\n", capability,
            counts.compiled, counts.skipped, counts.failed);
    host_free(host);
    return counts.failed == 0;
}
