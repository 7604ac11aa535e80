#include "spec/scope.h"

#include "protocol/elements.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

void scope_add_value(struct scope *scope, enum name_kind kind, const char *name,
                     const struct operand *value)
{
    *APPEND(scope->values, scope->value_count) = (struct named_value){
        name, kind, value != NULL, value ? *value : (struct operand){0}, false};
}

struct bound_buffer *scope_add_buffer(struct scope *scope, const char *name)
{
    struct bound_buffer *buffer = arena_take(&scope->arena, 1, sizeof *buffer);
    buffer->name = name;
    return *APPEND(scope->buffers, scope->buffer_count) = buffer;
}

void scope_restart(struct scope *scope, const struct variant_spec *variant, bool is_portable)
{
    map_free(&scope->lets);
    scope->lets = (struct map){0};
    scope->variant = variant;
    scope->is_portable = is_portable;
}

void scope_free(struct scope *scope)
{
    map_free(&scope->lets);
    arena_free(&scope->arena);
    free(scope->values);
    free(scope->buffers);
    *scope = (struct scope){0};
}

static const char *without(const char *name, const char *prefix)
{
    return starts_with(name, prefix) ? name + strlen(prefix) : name;
}

static const struct definition *find_let(const struct scope *scope, const char *name)
{
    const struct definitions *lists[] = {scope->variant ? &scope->variant->lets : NULL,
                                         &scope->spec->lets};
    for (size_t l = 0; l < COUNT_OF(lists); l++)
        for (size_t i = 0; lists[l] && i < lists[l]->count; i++)
            if (strcasecmp(lists[l]->items[i].name, name) == 0)
                return &lists[l]->items[i];
    return NULL;
}

static struct named_value *find_of_kind(const struct scope *scope, const char *name,
                                        enum name_kind kind)
{
    for (size_t i = 0; i < scope->value_count; i++)
        if (scope->values[i].kind == kind && strcasecmp(scope->values[i].name, name) == 0)
            return &scope->values[i];
    return NULL;
}

static struct named_value *find_value(const struct scope *scope, const char *name)
{
    if (starts_with(name, "derived."))
        return find_of_kind(scope, without(name, "derived."), NAME_DERIVED);
    struct named_value *found = NULL;
    if (starts_with(name, "param.")) {
        found = find_of_kind(scope, without(name, "param."), NAME_PARAM);
        return found ? found : find_of_kind(scope, without(name, "param."), NAME_TUNABLE);
    }
    for (enum name_kind kind = NAME_TUNABLE; !found && kind <= NAME_MACHINE; kind++)
        found = find_of_kind(scope, name, kind);
    return found;
}

bool scope_has_value(const struct scope *scope, const char *name)
{
    return find_let(scope, name) || find_value(scope, name);
}

bool scope_has_own_value(const struct scope *scope, const char *name)
{
    const struct named_value *value = find_value(scope, name);
    return find_let(scope, name) ||
           (value && value->kind <= (scope->spec->is_whole ? NAME_PARAM : NAME_TUNABLE));
}

struct bound_buffer *scope_buffer(const struct scope *scope, const char *name)
{
    name = without(name, "buffer.");
    for (size_t i = scope->buffer_count; i-- > 0;)
        if (strcasecmp(scope->buffers[i]->name, name) == 0)
            return scope->buffers[i];
    return NULL;
}

static const struct value_spec *find_tunable(const struct variant_spec *variant, const char *name)
{
    return value_among(variant->tunables, variant->tunable_count, name);
}

void scope_add_default_tunables(struct scope *scope)
{
    const struct variant_spec *variant = scope->variant;
    for (size_t i = 0; i < variant->tunable_count; i++) {
        const struct value_spec *source = &variant->tunables[i];
        for (size_t step = 0; step < variant->tunable_count && source->items.count == 1 &&
                              find_tunable(variant, source->items.items[0]);
             step++)
            source = find_tunable(variant, source->items.items[0]);
        const char *text = source->items.items[0];
        const struct named_value *leader =
            source->items.count == 1 ? find_value(scope, text) : NULL;
        struct operand value = {.is_real = strchr(text, '.')};
        if (leader && leader->kind == NAME_PARAM)
            value = leader->value;
        else if (parse_real(text, &value.number))
            value = (struct operand){.text = text};
        scope_add_value(scope, NAME_TUNABLE, variant->tunables[i].name, &value);
    }
}

const char *scope_spelling(const struct scope *scope, const char *name, bool *is_tunable)
{
    const struct definition *let = find_let(scope, name);
    const struct named_value *value = let ? NULL : find_value(scope, name);
    *is_tunable = value && value->kind == NAME_TUNABLE;
    const struct value_spec *declared =
        *is_tunable ? find_tunable(scope->variant, name)
                    : value_among(scope->spec->params, scope->spec->param_count, name);
    return let ? let->name : !value ? NULL : declared ? declared->name : value->name;
}

static bool is_some_tunable(const struct workload_spec *spec, const char *name)
{
    for (size_t i = 0; i < spec->variant_count; i++)
        if (find_tunable(&spec->variants[i], name))
            return true;
    return false;
}

static struct strings known_names(const struct scope *scope)
{
    struct strings known = {0};
    for (size_t i = 0; i < scope->value_count; i++)
        if (scope->values[i].kind != NAME_MACHINE || !scope->is_portable)
            strings_add(&known, scope->values[i].name);
    for (size_t i = 0; i < scope->spec->lets.count; i++)
        strings_add(&known, scope->spec->lets.items[i].name);
    for (size_t i = 0; scope->variant && i < scope->variant->lets.count; i++)
        add_once(&known, scope->variant->lets.items[i].name);
    for (size_t i = 0; !scope->is_portable && i < scope->buffer_count; i++)
        add_once(&known, scope->buffers[i]->name);
    return known;
}

static bool is_in_call(const struct expression *expression)
{
    return starts_with(expression_entry(expression)->key, "call");
}

void scope_refuse_name(struct scope *scope, const struct expression *expression, const char *name)
{
    if (scope_buffer(scope, name)) {
        SCOPE_FAULT(scope, expression, "%s is a buffer, where a number is needed", name);
    } else if (text_equal(name, "sm_count")) {
        SCOPE_FAULT(scope, expression, "a cpu/ variant has no sm_count");
    } else if (scope->variant && !scope->is_open &&
               statement_mentions(scope->variant, KEY_SETUP, name)) {
        SCOPE_FAULT(scope, expression, "only statements can see %s, which setup declares; use run",
                    name);
    } else if (!scope->variant && is_some_tunable(scope->spec, name)) {
        SCOPE_FAULT(scope, expression,
                    "%s is a tunable, which cannot change the problem; declare "
                    "it as a param, or size a scratch.NAME by it",
                    name);
    } else {
        scope->has_met_unknown = true;
        if (scope->is_open && !scope->is_portable && !starts_with(name, "param."))
            return;
        const struct entry *entry = expression_entry(expression);
        const char *dot = strchr(name, '.');
        struct strings known = known_names(scope);
        const bool is_prefix_wrong = dot && strings_find(&known, dot + 1) >= 0;
        diagnose_unknown(scope->diagnostics, entry->place, entry->key, "name",
                         dot && !is_prefix_wrong ? dot + 1 : name, &known);
        const bool has_capital = strpbrk(entry->value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        if (is_in_call(expression) && has_capital && !strings_nearest(&known, name))
            SCOPE_FAULT(scope, expression, "for an enum or another name of the source, use run");
        strings_free(&known);
    }
}

struct let_value {
    bool is_done, is_decided;
    struct operand value;
};

struct lookup {
    struct scope *scope;
    const struct expression *expression;
    bool *lacks_value;
};

static bool let_value(struct scope *scope, const struct definition *let, struct operand *value)
{
    struct let_value *known = map_get(&scope->lets, let->name);
    if (!known) {
        known = arena_take(&scope->arena, 1, sizeof *known);
        map_put(&scope->lets, let->name, known);
        known->is_decided = scope_evaluate(scope, let->value, &known->value);
        known->is_done = true;
    }
    if (!known->is_done)
        SCOPE_FAULT(scope, let->value, "%s is defined in terms of itself", let->name);
    *value = known->value;
    return known->is_decided;
}

static bool value_of_name(const struct lookup *lookup, const char *name, struct operand *value)
{
    struct scope *scope = lookup->scope;
    const struct definition *let = find_let(scope, name);
    if (let)
        return let_value(scope, let, value);
    struct named_value *found = find_value(scope, name);
    const bool is_machine = found ? found->kind == NAME_MACHINE
                                  : text_equal(name, "sm_count") || text_equal(name, "threads");
    if (is_machine && scope->is_portable) {
        SCOPE_FAULT(scope, lookup->expression,
                    "%s is refused in require and in a workload, so "
                    "that a plan is the same on every machine",
                    name);
        return false;
    }
    if (!found && is_infinity_name(name)) {
        *value = (struct operand){.number = INFINITY, .is_real = true};
        return true;
    }
    if (!found) {
        scope_refuse_name(scope, lookup->expression, name);
        return false;
    }
    found->is_used = true;
    *value = found->value;
    return found->is_decided;
}

static bool look_up(const void *context, const char *name, struct operand *value)
{
    const struct lookup *lookup = context;
    const bool has_value = value_of_name(lookup, name, value);
    *lookup->lacks_value |= !has_value;
    return has_value;
}

bool scope_evaluate(struct scope *scope, const struct expression *expression, struct operand *value)
{
    bool lacks_value = false;
    if (expression_value(expression, look_up, &(struct lookup){scope, expression, &lacks_value},
                         value))
        return true;
    if (!lacks_value)
        SCOPE_FAULT(scope, expression, "'%.80s' does arithmetic on a word",
                    expression_entry(expression)->value);
    return false;
}

double scope_number(struct scope *scope, const struct expression *expression)
{
    struct operand value;
    if (!scope_evaluate(scope, expression, &value))
        return NAN;
    const char *text = expression_entry(expression)->value;
    if (value.text && parse_real(value.text, &value.number))
        SCOPE_FAULT(scope, expression, "%.80s is the word %.80s, where a number is needed%s", text,
                    value.text, is_in_call(expression) ? "; for a character, use run" : "");
    else if (isnan(value.number) ||
             (isinf(value.number) && strings_find(expression_names(expression), "inf") < 0))
        SCOPE_FAULT(scope, expression, "%.80s has no finite value", text);
    else
        return value.number;
    return NAN;
}

double scope_whole(struct scope *scope, const struct expression *expression, const char *what,
                   double least, double most)
{
    const double value = scope_number(scope, expression);
    const double whole = nearbyint(value);
    const char *text = expression_entry(expression)->value;
    /* So that 0.1 * 30 is 3. */
    if (isinf(value) || fabs(value - whole) > 2 * DBL_EPSILON * fabs(value))
        SCOPE_FAULT(scope, expression, "%.80s is %s, but %s must be whole; // and ceildiv round",
                    text, shortest_text(value).text, what);
    else if (whole < least || whole > most)
        SCOPE_FAULT(scope, expression, "%.80s is %s, but %s must be at %s %s", text,
                    exact_text(whole).text, what, whole < least ? "least" : "most",
                    exact_text(whole < least ? least : most).text);
    else
        return whole;
    return NAN;
}

const char *scope_word(struct scope *scope, const struct expression *name)
{
    struct operand value;
    if (!scope_has_value(scope, expression_lone_name(name)))
        return expression_lone_name(name);
    if (!scope_evaluate(scope, name, &value))
        return NULL;
    if (!value.text)
        SCOPE_FAULT(scope, name, "%s is a number, where a type is needed",
                    expression_entry(name)->value);
    return value.text;
}

perflab_type scope_type(struct scope *scope, const struct expression *name)
{
    const char *word = scope_word(scope, name);
    if (word && !type_named(word))
        SCOPE_FAULT(scope, name, "unknown type '%.80s'; choose from " TYPE_NAMES, word);
    return word ? type_named(word) : 0;
}
