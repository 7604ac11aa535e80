/* The names that statements use. No statement is parsed: any word that is spelt like one of the
 * case's names is taken to be it, and all other words are left to the compiler. Comments and
 * strings count too, since Fortran's !$omp and C's _Pragma put code in them. */
#include "spec/binding.h"

#include "protocol/elements.h"
#include "util/memory.h"

#include <math.h>

static bool is_spelt(const struct scope *scope, const char *word, const char *declared)
{
    return declared && (scope->variant->language == LANGUAGE_FORTRAN || text_equal(word, declared));
}

static bool is_macro(const struct variant_spec *variant, const char *word)
{
    for (size_t i = 0; i < variant->macros.count; i++)
        if (text_equal(variant->macros.items[i].name, word))
            return true;
    return false;
}

/* As in C, a whole number is an int if it fits one. */
static perflab_type type_of_number(struct operand value)
{
    if (value.is_real || value.may_have_fraction || !type_holds(PERFLAB_I64, value.number))
        return PERFLAB_F64;
    return type_holds(PERFLAB_I32, value.number) ? PERFLAB_I32 : PERFLAB_I64;
}

static void bind_value(struct scope *scope, const struct entry *key, bool is_tunable,
                       struct bound_name *bound)
{
    const struct entry entry = {key->key, (char *)bound->name, key->place, false};
    struct expression *name = expression_parse(&entry, scope->diagnostics);
    struct operand value = {0};
    if (!name || !scope_evaluate(scope, name, &value))
        value = (struct operand){0};
    expression_free(name);
    bound->number = value.number;
    bound->type = value.text ? type_named(value.text) : type_of_number(value);
    bound->text = is_tunable && !is_python(scope->variant) ? source_text(scope, value) : value.text;
    bound->is_result =
        scope->variant == scope->spec->host_code && text_equal(bound->name, ERROR_NAME);
    if (value.text)
        bound->use = bound->type ? USE_TYPE : is_tunable ? USE_MACRO : USE_TEXT;
    else
        bound->use = is_tunable ? USE_CONSTANT : USE_NUMBER;
}

/* False if the word is none of the case's names. */
static bool bind_word(struct scope *scope, const struct entry *key, const char *word,
                      struct bound_name *bound)
{
    bool is_tunable = false;
    const struct bound_buffer *buffer = scope_buffer(scope, word);
    const bool is_buffer = buffer && is_spelt(scope, word, buffer->name);
    const bool is_value = is_spelt(scope, word, scope_spelling(scope, word, &is_tunable));
    *bound = (struct bound_name){arena_copy(&scope->arena, word), USE_STREAM, .place = key->place};
    if (is_buffer && buffer->declared && is_value && scope_has_own_value(scope, word))
        diagnose(scope->diagnostics, key->place, key->key,
                 "%s is both a buffer and a value; rename one of them", word);
    if (is_buffer && (buffer->declared || !is_value)) {
        bound->use = USE_BUFFER;
        bound->buffer = buffer;
        bound->type = buffer->given_type ? buffer->given_type : buffer->type;
    } else if (is_value) {
        bind_value(scope, key, is_tunable, bound);
    }
    return is_buffer || is_value || (scope->variant->is_gpu && text_equal(word, "stream"));
}

struct bound_names bind_statement_names(struct scope *scope)
{
    const struct variant_spec *variant = scope->variant;
    struct bound_names names = {0};
    struct strings words = {0};
    for (size_t key = 0, done = 0; key < STATEMENT_KEY_COUNT; key++) {
        if (!variant->statements[key])
            continue;
        add_statement_words(&words, variant->statements[key]->value, variant->language);
        for (struct bound_name bound; done < words.count; done++)
            if (!is_macro(variant, words.items[done]) &&
                bind_word(scope, variant->statements[key], words.items[done], &bound))
                *ARENA_APPEND(&scope->arena, names.items, names.count) = bound;
    }
    for (size_t i = 0; variant->model && i < scope->spec->buffers.count; i++) {
        const struct bound_buffer *buffer = scope_buffer(scope, scope->spec->buffers.items[i].name);
        *ARENA_APPEND(&scope->arena, names.items, names.count) = (struct bound_name){
            buffer->name, USE_BUFFER, buffer->type, .buffer = buffer, .place = variant->place};
    }
    strings_free(&words);
    return names;
}
