/* A workload spec: all that a file's [workload] and [variant] sections say about one workload,
 * which may be a plugin's. The planner and the worker read it from the same sections. Reading it
 * looks at no file, and leaves its names unresolved. */
#ifndef PERFLAB_SPEC_WORKLOAD_SPEC_H
#define PERFLAB_SPEC_WORKLOAD_SPEC_H

#include "ini/expression.h"
#include "ini/statement_text.h"
#include "protocol/elements.h"
#include "util/arena.h"

#include <jansson.h>
#include <perflab/plugin.h>

enum {
    MAX_ARGUMENTS = 64
};

/* Every name here is spelt as it was declared, and every `entry` is the line that it came from. */

/* param.NAME or tunable.NAME */
struct value_spec {
    const char *name;
    const struct entry *entry;
    struct strings items; /* one number or name, or some words; the first is the default */
};

/* let.NAME, a macro, or symbol.NAME with its buffer */
struct definition {
    const char *name;
    const struct expression *value;
};

struct definitions {
    struct definition *items;
    size_t count;
};

enum fill {
    FILL_NONE,
    FILL_UNIFORM,
    FILL_NORMAL,
    FILL_CONSTANT,
    FILL_FILE,
    FILL_COMMAND
};

enum tolerance_kind {
    TOLERANCE_USUAL,
    TOLERANCE_EXACT,
    TOLERANCE_ELEMENTWISE,
    TOLERANCE_RMS
};

struct tolerance {
    enum tolerance_kind kind;
    const struct expression *absolute, *relative, *rms; /* NULL if not given */
};

/* buffer.NAME or scratch.NAME */
struct buffer_spec {
    const char *name;
    const struct entry *entry;
    const struct expression *type; /* a lone name */
    const struct expression *sizes[MAX_RANK];
    size_t rank;   /* 0 if its file gives the sizes */
    uint32_t role; /* with its flags, as for perflab_declare */
    bool is_column_major, is_zeroed_scratch;
    enum fill fill;
    const struct expression *fill_values[2];
    const char *file;
    const struct expression *checked;
    const struct entry *expect; /* or NULL */
    struct tolerance tolerance;
};

struct buffer_specs {
    struct buffer_spec *items;
    size_t count;
};

struct argument {
    const struct expression *cast; /* a lone name, or NULL */
    const struct expression *value;
};

struct template_argument {
    const char *text;
    const struct expression *value; /* NULL if only a compiler can read it */
};

/* Up to three; those left out are NULL. */
struct extents {
    const struct expression *along[3];
};

enum step_kind {
    STEP_KERNEL,
    STEP_FUNCTION,
    STEP_ZERO
};

/* call, or call.N */
struct step {
    enum step_kind kind;
    const struct entry *entry;
    const char *callee, *after_template; /* around its <...> */
    bool is_template;
    struct template_argument *template_arguments;
    size_t template_argument_count;
    struct extents grid, block, cluster;
    const struct expression *shared_bytes;
    bool is_cooperative;
    struct argument *arguments;
    size_t argument_count;
    const struct expression *result; /* a buffer, or NULL */
};

enum language {
    LANGUAGE_NONE,
    LANGUAGE_C,
    LANGUAGE_CPP,
    LANGUAGE_CUDA,
    LANGUAGE_FORTRAN,
    /* These mix with no other. */
    LANGUAGE_PYTHON,
    LANGUAGE_OPENCL
};

/* What code does with a KernelBench problem, in the place of statements of the user's. */
enum model_role {
    MODEL_NONE,
    MODEL_INPUTS,
    MODEL_REFERENCE,
    MODEL_EAGER,
    MODEL_COMPILED,
    MODEL_SOLUTION
};

struct variant_spec {
    const char *name; /* "gpu/NAME" */
    struct place place;
    bool is_gpu, is_serial;
    const char *folder; /* absolute, once the planner has seen it */
    const struct entry *file_entry, *libraries_entry, *judged_as;
    struct strings headers, sources; /* a header on the include path is <NAME> */
    enum language language; /* as its key says; or else of the first source, or the headers */
    struct strings compiler, flags, libraries;
    const char *arrays; /* for Python, the module whose arrays the buffers are */
    const char *python; /* its interpreter, or NULL */
    enum model_role model;
    struct step *steps;
    size_t step_count;
    const struct entry *statements[STATEMENT_KEY_COUNT]; /* NULL for a key that it lacks */
    struct value_spec *tunables;
    size_t tunable_count;
    struct definitions lets, macros, symbols, zeroed;
    struct buffer_specs scratch;
    const struct expression *unit, *require; /* or NULL */
};

struct workload_spec {
    const char *name;
    struct place place;
    bool is_whole; /* it has a [workload] section; if not, it adds variants to a plugin */
    const char *folder;
    struct value_spec *params;
    size_t param_count;
    struct definitions lets;
    struct buffer_specs buffers;
    const struct expression *flops, *items, *bytes;
    const struct entry *reference_entry, *command_entry;
    const struct entry *problem; /* names a KernelBench file; or NULL */
    struct strings command;
    /* `init` and `verify`, as a cpu/ variant with the workload's files; NULL if it has neither. */
    struct variant_spec *host_code;
    const struct expression *max_error; /* or NULL */
    struct variant_spec *variants;
    size_t variant_count;
    /* A copy of one of them, since it may be taken from another folder; or NULL. */
    struct variant_spec *reference;
    const struct section *reference_section; /* NULL unless it has one of its own */

    /* The workload's, which may be empty, and those of the variants. Variants that a KernelBench
     * problem brings come last, and have none. */
    struct section *sections;
    size_t section_count;
    struct arena arena;
    struct expression **expressions;
    size_t expression_count;
};

/* `workload` is NULL for a plugin. Copies the sections, whose names end in ":cpu/NAME" or the like.
 * Never NULL. A line with a mistake is left out, so that the rest can still be checked. */
struct workload_spec *workload_spec_read(const char *name, const struct section *workload,
                                         const struct section *const *variants,
                                         size_t variant_count, struct diagnostics *diagnostics);
/* Reads the reference from a section of its own, and not from that of the variant with its name. */
void spec_replace_reference(struct workload_spec *spec, const struct section *section,
                            struct diagnostics *diagnostics);
/* Replaces all of its buffers. Each line is as in "y = f32[8] output". */
void spec_declare_buffers(struct workload_spec *spec, const struct strings *lines,
                          struct diagnostics *diagnostics);
void workload_spec_free(struct workload_spec *spec);

/* For the way to a worker, with the folders as they now are. */
json_t *spec_encode(const struct workload_spec *spec);
/* NULL if it is not a sound one. */
struct workload_spec *spec_decode(json_t *message);

/* Ignores letter case. NULL if there is none. */
const struct variant_spec *variant_spec(const struct workload_spec *spec, const char *name);

/* Likewise. */
const struct value_spec *value_among(const struct value_spec *values, size_t count,
                                     const char *name);

/* Which of a plugin's variants judges this one, by its place among their names. -1 if `judged-as`
 * names none. */
long spec_oracle(const struct variant_spec *variant, const struct strings *plugins_variants,
                 const perflab_backend *backends);

perflab_backend spec_backend(const struct variant_spec *variant);

/* Whether `init` or `verify` is among the workload's keys. */
bool spec_has_key(const struct workload_spec *spec, enum statement_key key);
/* Whether that key of the workload's has the name among its words. */
bool spec_mentions(const struct workload_spec *spec, enum statement_key key, const char *name);
/* Whether a reference, a command or files say what the outputs should hold. */
bool spec_has_answers(const struct workload_spec *spec);

/* Takes NULL too. */
bool is_python(const struct variant_spec *variant);
bool has_statements(const struct variant_spec *variant);
/* A stage or a collect. */
bool has_staging(const struct variant_spec *variant);
/* The distinct words of a statement that could be names, in lower case for Fortran. */
void add_statement_words(struct strings *words, const char *code, enum language language);
/* Outside its comments and literals. Letter case counts, except in Fortran. */
bool statement_mentions(const struct variant_spec *variant, enum statement_key key,
                        const char *name);
/* `init` or `verify`. */
bool is_host_key(const char *key);
/* Whether a variant's key says how code is compiled, and so holds for `init` and `verify` too. */
bool is_build_key(const char *key);

/* Whether a variant's section has something of its own in the place of a default. */
bool is_replaced(const struct entry *entry, const struct section *own);
/* Whether a workload's entry is a default for the variant with the section `own`. */
bool is_inherited(const struct entry *entry, const struct section *own, bool is_gpu);

/* The language of a source or a header, by its suffix. LANGUAGE_NONE for .h, and for one unknown.
 */
enum language language_of(const char *file);
bool is_header(const char *file);
bool is_on_include_path(const char *header);
bool insists_on_nvrtc(const struct variant_spec *variant);
/* Whether its `libraries` or `flags` name any. */
bool links_libraries(const struct variant_spec *variant);
/* Whether an item of `libraries` is a file, and not a name for -l. */
bool is_library_path(const char *library);
/* A path as seen from a section's folder. The caller frees it. */
char *path_from(const char *folder, const char *path);

#endif
