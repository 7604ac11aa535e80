#include "worker/compile/accepted_flags.h"

#include "util/files.h"
#include "util/strbuf.h"
#include "worker/compile/compilers.h"

#include <stdlib.h>

#define ACCEPTED "y"
#define REFUSED "n"

/* Gives what the compiler prints, or NULL if it fails. */
static const char *compile_nothing(struct build_context *probe, enum language language,
                                   const char *source, const char *flags)
{
    struct strings words = compiler_program(probe, language);
    add_words(&words, "-O2 -c");
    add_words(&words, flags);
    strings_add(&words, source);
    strings_add(&words, "-o");
    strings_format(&words, "%s/nothing.o", probe->folder);
    return build_run(probe, &words, probe->variant->folder, "does not compile");
}

/* NULL if the compiler cannot be asked. */
static const char *ask(struct build_context *probe, enum language language, const char *flags)
{
    const char *suffix = language == LANGUAGE_FORTRAN ? ".f90"
                         : language == LANGUAGE_CPP   ? ".cpp"
                                                      : ".c";
    const char *text = language == LANGUAGE_FORTRAN ? "      end\n" : "extern int nothing;\n";
    const char *source = build_make_folder(probe) ? build_write(probe, suffix, text) : NULL;
    if (!source)
        return NULL;
    const char *with = compile_nothing(probe, language, source, flags);
    if (with && !*with)
        return ACCEPTED;
    const char *without = compile_nothing(probe, language, source, "");
    if (!without)
        return NULL;
    /* A wrapper may print its command, so the lines are counted and not compared. */
    struct strings lines = strings_split(with, "\n"), usual = strings_split(without, "\n");
    const bool is_accepted = with && lines.count <= usual.count;
    strings_free(&lines);
    strings_free(&usual);
    return is_accepted ? ACCEPTED : REFUSED;
}

/* Where the answer is kept for this command's other builds; or NULL. */
static const char *answer_path(struct build_context *probe, enum language language,
                               const char *flags)
{
    struct strings words = compiler_program(probe, language);
    const char *program = compiler_path(probe, language);
    strings_format(&words, "%s %d %s %llx", probe->variant->folder, language, flags,
                   program ? (unsigned long long)file_stamp(program) : 0);
    return build_answer_path(probe, "accepted-flags", &words);
}

bool compiler_accepts(struct build_context *context, enum language language, const char *flags)
{
    struct build_context probe = {.bound = context->bound, .variant = context->variant};
    const char *path = answer_path(&probe, language, flags);
    char *kept = path ? read_file(path, 1, NULL) : NULL;
    const char *answer = kept && *kept ? kept : ask(&probe, language, flags);
    if (path && answer && answer != kept)
        write_scratch_file(path, answer);
    const bool accepts = !text_equal(answer, REFUSED);
    free(kept);
    build_context_free(&probe);
    return accepts;
}

const char *accepted_flags(struct build_context *context, enum language language, const char *flags)
{
    if (compiler_accepts(context, language, flags))
        return flags;
    struct strings each = strings_split(flags, " ");
    struct strbuf accepted = {0};
    for (size_t i = 0; i < each.count; i++)
        if (compiler_accepts(context, language, each.items[i]))
            strbuf_format(&accepted, " %s", each.items[i]);
    strings_free(&each);
    return arena_adopt(&context->arena, strbuf_take(&accepted));
}
