/* The command lines of compilers. */
#ifndef PERFLAB_WORKER_COMPILE_COMPILERS_H
#define PERFLAB_WORKER_COMPILE_COMPILERS_H

#include "worker/compile/build_context.h"

bool uses_language(const struct variant_spec *variant, enum language language);
/* Whether the variant's flags say which chips to compile for. */
bool names_architecture(const struct variant_spec *variant);
/* The variant's flags, with -I and -L absolute and joined to their folders, and without those that
 * ask for rules for make. */
struct strings own_flags(struct build_context *context);

bool is_linkers(const char *flag);

/* The path of one of the CUDA toolkit's files, from its libraries' folder; NULL if it is absent. */
const char *in_toolkit(struct build_context *context, const char *file);
/* NULL if it is not there. */
const char *program_on_path(struct build_context *context, const char *program);
/* The program alone; and with the default flags and the variant's. */
struct strings compiler_program(struct build_context *context, enum language language);
/* Adds the flag for a CPU variant's line tables, unless it has a -g option of its own. */
void add_line_tables(struct build_context *context, enum language language, struct strings *words);
struct strings compiler_words(struct build_context *context, enum language language);
/* With one more flag before all the others, unless that is NULL. */
struct strings compiler_words_after(struct build_context *context, enum language language,
                                    const char *first_flag);
/* Where the program is. NULL if it is not on the PATH. */
const char *compiler_path(struct build_context *context, enum language language);
/* A line that names it and its version. NULL if it cannot be run. */
const char *compiler_identity(struct build_context *context, enum language language);
bool compiler_is_gnu(struct build_context *context, enum language language);

/* Adds the words between blanks. */
void add_words(struct strings *to, const char *words);

/* Fails if the last compiler's warnings say that the source redefines one of the variant's macros.
 */
bool keeps_macros(struct build_context *context);
bool refuse_redefinition(struct build_context *context, const char *macro);

#endif
