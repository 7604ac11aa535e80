/* [workload] and [variant] sections: a refusal has a message, a plan's config text gives that plan
 * again, and a worker can read what it is sent. */
#include "replan.h"

#include "spec/workload_spec.h"

static void require_readable_by_worker(const struct plugin_info *workload)
{
    if (!workload->spec)
        return;
    struct workload_spec *spec = spec_decode(workload->spec_message);
    REQUIRE(spec && spec->variant_count == workload->spec->variant_count);
    json_t *again = spec_encode(spec);
    REQUIRE(json_equal(again, workload->spec_message));
    json_decref(again);
    workload_spec_free(spec);
}

/* A slash may end cpu or gpu, or divide between blanks, but not begin an absolute path. */
static bool stays_here(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const bool is_in_name = i > 0 && data[i - 1] == 'u';
        const bool divides = i + 1 < size && (data[i + 1] == ' ' || data[i + 1] == '/');
        if (data[i] == '/' && !is_in_name && !divides)
            return false;
    }
    return true;
}

/* config.ini must give back the very same code. */
static void require_same_statements(const struct plan *plan, const struct plan *again)
{
    for (size_t e = 0; e < plan->experiment_count; e++) {
        const struct workload_spec *a = plan->experiments[e].plugin->spec;
        const struct workload_spec *b = again->experiments[e].plugin->spec;
        for (size_t v = 0; a && v < a->variant_count; v++)
            for (size_t key = 0; key < STATEMENT_KEY_COUNT; key++) {
                const struct entry *was = a->variants[v].statements[key];
                const struct entry *is = b->variants[v].statements[key];
                REQUIRE(was ? is && text_equal(was->value, is->value) : !is);
            }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const sources[] = {"a.c", "a.cpp", "a.cu", "a.f90", "a.h"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (!is_file(sources[i]))
            REQUIRE(replace_file(sources[i], "", 0) && make_folders("elsewhere"));
    if (!stays_here(data, size))
        return -1;
    struct diagnostics diagnostics = {0};
    const struct plan_request request = sample_request();
    struct plan *plan = plan_parse((const char *)data, size, &request, &diagnostics);
    REQUIRE(!plan == (diagnostics.count > 0));
    for (size_t i = 0; plan && i < plan->experiment_count; i++)
        require_readable_by_worker(plan->experiments[i].plugin);
    struct plan *again = plan ? plan_again(plan) : NULL;
    if (again)
        require_same_statements(plan, again);
    plan_free(again);
    plan_free(plan);
    free(diagnostics_take(&diagnostics));
    return 0;
}
