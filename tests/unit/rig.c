#include "rig.h"

#include "unit.h"

#include "util/json.h"
#include "util/memory.h"
#include "worker/check/poison.h"
#include "worker/check/verify.h"
#include "worker/device/cpu/threads.h"
#include "worker/engines/engines.h"
#include "worker/engines/loader.h"

struct rig {
    struct problem *problem;
};

static void insist(const struct rig *rig, bool fine)
{
    if (!fine)
        fail_msg("%s: %s", status_name(rig->problem->result.status), rig->problem->result.message);
}

struct rig *rig_open(const char *plugin, const char *variant, const char *values)
{
    const char *build = getenv("PERFLAB_BUILD");
    char *path = format_text("%s/plugins/.libs/%s.so", build ? build : ".", plugin);
    char *why = NULL;
    threads_all();
    const struct loaded_plugin *loaded = loader_load(path, &why);
    free(path);
    if (!loaded)
        fail_msg("%s", why);
    json_t *params = json_loads(values, 0, NULL);
    assert_non_null(params);
    struct rig *rig = allocate_zeroed(1, sizeof *rig);
    rig->problem = problem_new(loaded, &(struct problem_spec){.params = params, .seed = 1});
    const perflab_variant *chosen = loaded_variant(loaded, variant);
    assert_non_null(chosen);
    insist(rig, problem_enter(rig->problem, device_cpu()));
    const int threads = chosen->flags & PERFLAB_SERIAL ? 1 : threads_all();
    insist(rig, problem_choose(rig->problem, &(struct variant_choice){.variant = chosen,
                                                                      .engine = &plugin_engine,
                                                                      .tuning = params,
                                                                      .threads = threads}));
    json_decref(params);
    insist(rig, problem_prepare(rig->problem));
    rig_run(rig);
    return rig;
}

void rig_close(struct rig *rig)
{
    problem_free(rig->problem);
    free(rig);
}

void rig_run(struct rig *rig)
{
    insist(rig, poison_outputs(rig->problem) && problem_run(rig->problem) &&
                    verify_rearm(rig->problem, GUARD_HUGE));
}

perflab_buffer *rig_buffer(struct rig *rig, const char *name)
{
    for (size_t i = 0; i < rig->problem->buffer_count; i++)
        if (text_equal(rig->problem->buffers[i]->name, name))
            return &rig->problem->buffers[i]->seen;
    fail_msg("there is no buffer %s", name);
    return NULL;
}

perflab_verdict rig_verdict(struct rig *rig)
{
    perflab_verdict verdict;
    insist(rig, problem_verify(rig->problem, &verdict));
    return verdict;
}

bool rig_accepts(struct rig *rig)
{
    const perflab_verdict verdict = rig_verdict(rig);
    return verdict.error <= verdict.tolerance;
}
