#include "worker/engines/kernelbench.h"

#include "spec/binding.h"
#include "util/json.h"
#include "worker/compile/activity.h"
#include "worker/device/cpu/threads.h"
#include "worker/engines/python_adapter.h"

#include <stdlib.h>

/* Under the names as they were declared. */
static json_t *values_of(const struct scope *scope, enum name_kind kind,
                         const struct value_spec *declared, size_t count)
{
    json_t *values = json_object();
    for (size_t i = 0; i < scope->value_count; i++) {
        const struct named_value *named = &scope->values[i];
        const struct value_spec *own = value_among(declared, count, named->name);
        if (named->kind != kind || !own)
            continue;
        if (named->value.text)
            put_text(values, own->name, named->value.text);
        else if (named->value.is_real)
            put_number(values, own->name, named->value.number);
        else
            put_integer(values, own->name, (long long)named->value.number);
    }
    return values;
}

static json_t *problem_of_scope(const struct scope *scope, const perflab_case *c)
{
    const struct workload_spec *spec = scope->spec;
    char *path = path_from(spec->folder, spec->problem->value);
    json_t *problem = json_pack("{ss so sI}", "file", path, "params",
                                values_of(scope, NAME_PARAM, spec->params, spec->param_count),
                                "seed", (json_int_t)(c->seed % (uint64_t)EXACT_INTEGERS));
    free(path);
    return problem;
}

json_t *kernelbench_model(const struct scope *scope, perflab_case *c,
                          const struct variant_spec *code)
{
    static const char *const roles[] = {[MODEL_INPUTS] = "inputs",
                                        [MODEL_REFERENCE] = "reference",
                                        [MODEL_EAGER] = "eager",
                                        [MODEL_COMPILED] = "compiled",
                                        [MODEL_SOLUTION] = "solution"};
    return json_pack("{ss so so sb}", "role", roles[code->model], "problem",
                     problem_of_scope(scope, c), "tunables",
                     values_of(scope, NAME_TUNABLE, code->tunables, code->tunable_count),
                     "is_signed", problem_of(c)->is_signed_draw);
}

perflab_status kernelbench_declare(const struct scope *scope, perflab_case *c,
                                   struct model_work *work)
{
    struct workload_spec *spec = problem_of(c)->loaded->spec;
    json_t *reply = NULL;
    threads_expect_other_openmp();
    note_statement(spec->problem);
    PERFLAB_TRY(adapter_ask(c, "declare", 0,
                            json_pack("{ss so sb}", "folder", spec->folder, "problem",
                                      problem_of_scope(scope, c), "is_signed",
                                      problem_of(c)->is_signed_draw),
                            &reply));
    note_statement(NULL);
    struct strings lines = strings_split(get_text(reply, "buffers"), "\n");
    spec_declare_buffers(spec, &lines, scope->diagnostics);
    strings_free(&lines);
    work->flops = json_number_value(json_object_get(reply, "flops"));
    work->weight_bytes = json_number_value(json_object_get(reply, "weight_bytes"));
    json_decref(reply);
    return PERFLAB_OK;
}
