/* One variant's way through its compilers and the linker. */
#ifndef PERFLAB_WORKER_COMPILE_BUILD_CONTEXT_H
#define PERFLAB_WORKER_COMPILE_BUILD_CONTEXT_H

#include "util/tally.h"
#include "worker/compile/command.h"
#include "worker/compile/signature.h"
#include "worker/device/compiler.h"

#define REDEFINITION                                                                               \
    "the source redefines %s, so defines cannot set it; put its #define between #ifndef %s and "   \
    "#endif"

/* What a failure's message shows, where that decides what is tried next. Several may hold. */
enum build_cause {
    CAUSE_REDEFINED_MACRO = 1,
    CAUSE_STATIC_ASSERTION = 2,
    CAUSE_SEVERAL_PLACES = 4, /* the message names more than one place in the sources */
    CAUSE_NEEDS_RELOCATABLE_CODE = 8,
    CAUSE_SYSTEM_HEADER = 16 /* an error lies in one */
};

/* Where the standard headers go that statements get, in the order in which that is tried. */
enum standard_headers {
    HEADERS_AFTER_SOURCE,  /* which may first define _GNU_SOURCE or the like */
    HEADERS_BEFORE_SOURCE, /* which may have a macro such as abs */
    HEADERS_LEFT_OUT       /* since it has a function such as y1 */
};

struct build_context {
    const struct bound_variant *bound;
    const struct variant_spec *variant;
    int capability;
    bool is_relocatable; /* device code is linked across its sources */
    enum standard_headers standard_headers;
    char *folder; /* for what is made */
    unsigned made;
    struct strings objects;
    struct tally read_files;              /* by absolute paths, with the system's among them */
    struct perflab_signature *signatures; /* for each step */
    enum compile_result result;
    char *message;
    unsigned causes;         /* the bits of enum build_cause */
    const char *last_output; /* of a tool, whether it failed or not */
    struct arena arena;
};

/* A function here that returns false or NULL has set `result`, `message` and `causes`. */
bool build_fail(struct build_context *context, enum compile_result result, const char *format, ...)
    PRINTF_LIKE(3);
/* Fails with the lines of a compiler's output that say why. */
bool build_fail_with(struct build_context *context, const char *what, const char *output);
void build_clear_error(struct build_context *context);
void build_context_free(struct build_context *context);

/* Makes the folder, unless that has been done. */
bool build_make_folder(struct build_context *context);

/* A file of the variant's, by its absolute path. */
const char *build_path(struct build_context *context, const char *file);
/* A new name in the folder; and that of a new file with a text. */
const char *build_new_name(struct build_context *context, const char *suffix);
const char *build_write(struct build_context *context, const char *suffix, const char *text);
/* Runs a tool, and frees `words`. Gives its output, which lasts as long as the context. */
const char *build_run(struct build_context *context, struct strings *words, const char *folder,
                      const char *failure);
/* Where this command's builds keep the answer to a question that `words` describe; or NULL. Frees
 * `words`. */
const char *build_answer_path(struct build_context *context, const char *folder_name,
                              struct strings *words);
/* Adds a file, which may be relative to the variant's folder, to `read_files`. */
void build_note_read(struct build_context *context, const char *file);

#endif
