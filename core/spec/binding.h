/* A workload spec with its names resolved and its expressions worked out, in a scope. The planner
 * binds to find mistakes, and leaves much undecided; the worker binds to run. All lies in the
 * scope's arena, and means something only if no diagnostic was added. */
#ifndef PERFLAB_SPEC_BINDING_H
#define PERFLAB_SPEC_BINDING_H

#include "spec/scope.h"

/* From here on a double, and so an expression, may round a whole number. */
#define EXACT_INTEGERS 0x1p53

struct bound_data {
    struct bound_buffer *buffer;
    double fill_values[2];
    double answer_count;
    enum tolerance_kind tolerance;
    double absolute, relative, rms;
};

struct bound_workload {
    struct bound_data *data; /* for each of the workload spec's buffers */
    double flops, items;
    double max_error;
    double bytes; /* NaN if the buffers are to say */
};

/* Adds the buffers to the scope. It reads the headers of their .npy files. */
struct bound_workload bind_workload(struct scope *scope);
/* The same for one buffer. */
struct bound_data bind_data(struct scope *scope, const struct buffer_spec *declared);
/* Why a file cannot hold a buffer's data or its answer, to be freed; or NULL. */
char *file_mismatch(const struct bound_data *data, const struct npy_header *header, bool is_answer);

enum argument_kind {
    ARGUMENT_UNDECIDED,
    ARGUMENT_NUMBER,
    ARGUMENT_BUFFER,
    ARGUMENT_NULL,
    ARGUMENT_STREAM
};

struct bound_argument {
    enum argument_kind kind;
    const char *text;
    perflab_type cast; /* 0 if there is none */
    double number;
    bool is_real, is_truth;
    bool hides_buffer; /* it is a value with the name of one */
    struct bound_buffer *buffer;
};

struct bound_step {
    const struct step *step;
    const char *callee; /* as the compiler is to read it */
    perflab_grid grid;
    uint32_t cluster[3];
    struct bound_argument *arguments;
    struct bound_buffer *target; /* of the result, or to be zeroed; or NULL */
    double zeroed_count;
};

/* What a workload's statements see besides its own names. */
#define SEED_NAME "seed"
#define ERROR_NAME "error"

enum name_use {
    USE_BUFFER,
    USE_STREAM,
    USE_NUMBER,   /* arrives at run time */
    USE_TEXT,     /* likewise */
    USE_CONSTANT, /* a tunable's number */
    USE_MACRO,    /* a tunable's word */
    USE_TYPE      /* a word that names one */
};

/* A name that statements mention, and that must be declared for them. */
struct bound_name {
    const char *name;
    enum name_use use;
    perflab_type type; /* of a number, of a buffer's elements, or that it stands for */
    double number;
    const char *text; /* of a word, or of a constant as the language spells it */
    const struct bound_buffer *buffer;
    bool is_result;     /* verify's `error`, which it gives back */
    struct place place; /* of the first key that mentions it */
};

struct bound_names {
    struct bound_name *items;
    size_t count;
};

struct bound_variant {
    const struct variant_spec *variant;
    const char **macro_values; /* each list is as long as the variant's own */
    struct bound_step *steps;
    struct bound_buffer **symbols, **zeroed;
    struct bound_data *scratch;
    const char *unit; /* or NULL */
    struct bound_names names;
};

/* Binds the scope's variant. The workload's buffers must be in the scope; its scratch is added. */
struct bound_variant bind_variant(struct scope *scope);
/* A part of bind_variant. */
struct bound_names bind_statement_names(struct scope *scope);
/* A value as the scope's variant spells it in source. */
const char *source_text(struct scope *scope, struct operand value);
/* Whether `require` lets the scope's variant run. What is undecided does. */
bool meets_requirement(struct scope *scope);

/* Digits, perhaps after a minus. */
bool is_integer_literal(const char *text);
/* A type as a language spells it. */
const char *type_in(enum language language, perflab_type type);

#endif
