/* What a workload spec's names stand for in one case, or in what is known of it so far. */
#ifndef PERFLAB_SPEC_SCOPE_H
#define PERFLAB_SPEC_SCOPE_H

#include "spec/npy.h"

/* A name hides those of the kinds after its own. */
enum name_kind {
    NAME_TUNABLE, /* the variant's own */
    NAME_PARAM,
    NAME_DERIVED,
    NAME_MACHINE /* sm_count and threads; and the seed and the error of a workload's statements */
};

struct named_value {
    const char *name;
    enum name_kind kind;
    bool is_decided;
    struct operand value;
    bool is_used;
};

struct bound_buffer {
    const char *name;
    perflab_type type; /* 0 while undecided */
    uint32_t role;     /* without its flags */
    struct shape shape;
    bool is_sized;
    /* A plugin may say more of its buffer than `type` and `shape`, which are what a call sees. */
    perflab_type given_type;            /* or 0 */
    struct shape given_shape;           /* or of rank 0 */
    const struct buffer_spec *declared; /* NULL for a plugin's */
    /* For the worker to fill in. */
    perflab_buffer *buffer; /* NULL for a variant's scratch */
    void *data;             /* on the variant's device */
};

/* The shape that statements see. */
static inline const struct shape *seen_shape(const struct bound_buffer *buffer)
{
    return buffer->given_shape.rank ? &buffer->given_shape : &buffer->shape;
}

struct scope {
    const struct workload_spec *spec;
    const struct variant_spec *variant; /* NULL in the workload's own keys */
    struct diagnostics *diagnostics;
    bool is_portable; /* nothing may depend on the machine */
    /* A name that is not known may yet be a plugin's buffer or derived value. */
    bool is_open, has_met_unknown;
    struct named_value *values;
    size_t value_count;
    struct bound_buffer **buffers; /* a later one hides an earlier */
    size_t buffer_count;
    struct map lets; /* as far as they have been worked out */
    struct arena arena;
};

/* `value` is NULL for one that is undecided, as a searched tunable is in a plan. */
void scope_add_value(struct scope *scope, enum name_kind kind, const char *name,
                     const struct operand *value);
struct bound_buffer *scope_add_buffer(struct scope *scope, const char *name);
/* Gives the variant's tunables their defaults. */
void scope_add_default_tunables(struct scope *scope);
/* Forgets the lets, as it must when the variant or is_portable changes. */
void scope_restart(struct scope *scope, const struct variant_spec *variant, bool is_portable);
void scope_free(struct scope *scope);

/* What is undecided or mistaken is NaN, false or NULL; a mistake also adds a diagnostic. */
bool scope_evaluate(struct scope *scope, const struct expression *expression,
                    struct operand *value);
double scope_number(struct scope *scope, const struct expression *expression);
/* A whole number from `least` to `most`. `what` is such as "a size". */
double scope_whole(struct scope *scope, const struct expression *expression, const char *what,
                   double least, double most);
/* A lone name as a word: the value of that name, or else the name itself. */
const char *scope_word(struct scope *scope, const struct expression *name);
perflab_type scope_type(struct scope *scope, const struct expression *name);

/* These two report nothing. The first tells whether a name is that of a let or a value. */
bool scope_has_value(const struct scope *scope, const char *name);
struct bound_buffer *scope_buffer(const struct scope *scope, const char *name);
/* Whether the file itself declares a let or a value of that name. */
bool scope_has_own_value(const struct scope *scope, const char *name);
/* A let's or a value's name as it was declared; NULL if there is none. `*is_tunable` tells whether
 * it is the variant's own tunable. */
const char *scope_spelling(const struct scope *scope, const char *name, bool *is_tunable);
/* Reports a name that stands for nothing, unless the scope is open. */
void scope_refuse_name(struct scope *scope, const struct expression *expression, const char *name);

#define SCOPE_FAULT(scope, expression, ...)                                                        \
    diagnose((scope)->diagnostics, expression_entry(expression)->place,                            \
             expression_entry(expression)->key, __VA_ARGS__)

#endif
