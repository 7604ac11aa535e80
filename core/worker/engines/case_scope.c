#include "worker/engines/case_scope.h"

#include "protocol/elements.h"
#include "protocol/plugin_info.h"
#include "util/scan.h"

#include <stdlib.h>

static void add_values(struct scope *scope, json_t *values, enum name_kind kind)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (values, key, value) {
        const struct operand operand = {
            json_number_value(value),
            json_is_string(value) ? arena_copy(&scope->arena, json_string_value(value)) : NULL,
            json_is_real(value) && kind != NAME_DERIVED, false};
        const char *name = arena_copy(&scope->arena, key);
        if (starts_with(name, TUNABLE_KEY_PREFIX)) {
            name += strlen(TUNABLE_KEY_PREFIX);
            if (value_among(scope->variant->tunables, scope->variant->tunable_count, name))
                scope_add_value(scope, NAME_TUNABLE, name, &operand);
        } else {
            scope_add_value(scope, kind, name, &operand);
        }
    }
}

void case_scope_open(struct scope *scope, perflab_case *c, struct diagnostics *diagnostics)
{
    *scope = (struct scope){.spec = problem_of(c)->loaded->spec, .diagnostics = diagnostics};
    add_values(scope, problem_of(c)->params, NAME_PARAM);
}

static void take_given_form(struct bound_buffer *buffer, const struct buffer *found)
{
    const uint64_t lanes = lanes_of(&found->seen);
    buffer->given_type = lanes > 1 ? complex_type(found->seen.type) : 0;
    buffer->given_shape = (struct shape){.rank = found->rank ? found->rank : 1,
                                         .sizes = {found->seen.count / lanes},
                                         .is_column_major = found->flags & PERFLAB_COLUMN_MAJOR};
    memcpy(buffer->given_shape.sizes, found->sizes, found->rank * sizeof *found->sizes);
}

static void add_buffers(struct scope *scope, perflab_case *c)
{
    if (scope->spec->is_whole)
        bind_workload(scope);
    for (size_t i = 0; i < problem_of(c)->buffer_count; i++) {
        struct buffer *found = problem_of(c)->buffers[i];
        /* That is where a plugin keeps its reference. */
        if (found->flags & PERFLAB_HOST_ONLY)
            continue;
        struct bound_buffer *buffer = scope_buffer(scope, found->name);
        if (!scope->spec->is_whole)
            *(buffer = scope_add_buffer(scope, found->name)) =
                (struct bound_buffer){.name = found->name,
                                      .type = found->seen.type,
                                      .role = found->role,
                                      .shape = {.rank = 1, .sizes = {found->seen.count}},
                                      .is_sized = true};
        if (!scope->spec->is_whole)
            take_given_form(buffer, found);
        buffer->buffer = &found->seen;
    }
}

void case_scope_add_variant(struct scope *scope, perflab_case *c,
                            const struct variant_spec *variant, int multiprocessors)
{
    json_t *tuning = problem_of(c)->instance->choice.tuning;
    add_buffers(scope, c);
    scope_restart(scope, variant, false);
    if (tuning)
        add_values(scope, tuning, NAME_PARAM);
    else
        scope_add_default_tunables(scope);
    add_values(scope, problem_of(c)->derived, NAME_DERIVED);
    /* Names may be checked for any machine. */
    const struct operand count = {.number = variant->is_gpu ? multiprocessors : c->threads};
    scope_add_value(scope, NAME_MACHINE, variant->is_gpu ? "sm_count" : "threads",
                    count.number > 0 ? &count : NULL);
}

perflab_status case_scope_status(struct scope *scope, perflab_case *c)
{
    problem_of(c)->result.has_unknown_name = scope->has_met_unknown;
    char *mistakes = diagnostics_take(scope->diagnostics);
    struct strings lines = strings_split(mistakes, "\n");
    char *message = strings_join(&lines, "; ");
    const perflab_status status = lines.count ? perflab_fail(c, "%s", message) : PERFLAB_OK;
    free(message);
    strings_free(&lines);
    free(mistakes);
    return status;
}
