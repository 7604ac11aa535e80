/* Which files have gone into a library, from what its tools print and what their flags name. */
#ifndef PERFLAB_WORKER_COMPILE_DEPENDENCIES_H
#define PERFLAB_WORKER_COMPILE_DEPENDENCIES_H

#include "worker/compile/build_context.h"

/* These add to the context's `read_files`. */

/* From a file of rules for make. False if there is no such file. */
bool note_prerequisites(struct build_context *context, const char *rules);
/* From the linker's --trace. Shared libraries are left out, since every load reads them anew. */
void note_linked_files(struct build_context *context, const char *trace);
/* From the .include and .incbin in the inline assembly of a preprocessed text. `words` are the
 * compiler's. False if the text has neither. */
bool note_assembler_files(struct build_context *context, const char *text,
                          const struct strings *words);

/* Splits a text at blanks, with quotes and backslashes as a shell or a response file has them. */
struct strings split_command(const char *text);
/* Adds the existing files that a word of a command line names, as in --script=FILE or @FILE, and
 * those that a response file names in turn. */
void add_named_files(struct build_context *context, const char *word, struct strings *files);

bool is_script(const char *path);
bool is_elf_file(const char *path);

#endif
