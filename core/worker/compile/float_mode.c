/* The mode is set by start-up code that is linked only into programs, or by `main` itself. So the
 * probe is an empty `main` in the variant's language, and a destructor that reports the mode. */
#include "worker/compile/float_mode.h"

#include "util/files.h"
#include "util/scan.h"
#include "worker/compile/compilers.h"
#include "worker/compile/linker.h"
#include "worker/compile/object_cache.h"

#include <stdlib.h>
#include <string.h>

#define REPORT "perflab_flushes "

/* x86 has a bit each for results and inputs; Arm has one for both. */
static const char reporter[] =
    "#include <stdio.h>\n"
    "__attribute__((destructor)) static void perflab_report(void)\n"
    "{\n"
    "    unsigned long mode = 0;\n"
    "#if defined __x86_64__\n"
    "    __asm__ __volatile__(\"stmxcsr %0\" : \"+m\"(mode));\n"
    "    printf(\"" REPORT "%lu%lu\\n\", mode >> 15 & 1, mode >> 6 & 1);\n"
    "#elif defined __aarch64__\n"
    "    __asm__ __volatile__(\"mrs %0, fpcr\" : \"=r\"(mode));\n"
    "    printf(\"" REPORT "%lu%lu\\n\", mode >> 24 & 1, mode >> 24 & 1);\n"
    "#endif\n"
    "    fflush(stdout);\n"
    "}\n";

static const char *build_program(struct build_context *context)
{
    const enum language language = context->variant->language;
    const bool is_fortran = language == LANGUAGE_FORTRAN;
    const char *text = arena_format(&context->arena, "%s%s", reporter,
                                    is_fortran ? "" : "int main(void) { return 0; }\n");
    const char *object = compile_object(context, is_fortran ? LANGUAGE_C : language, text, "-w");
    /* This suits both the fixed and the free form. */
    const char *main = is_fortran ? build_write(context, ".f90", "      end\n") : NULL;
    if (!object || (is_fortran && !main))
        return NULL;
    const char *program = build_new_name(context, "");
    struct strings words = linker_words(context, false);
    /* Flags may name objects, whose needs are met only by the variant's sources. */
    add_words(&words, "-w -Xlinker --gc-sections -o");
    strings_add(&words, program);
    strings_add(&words, object);
    if (main)
        strings_add(&words, main);
    return build_run(context, &words, is_fortran ? context->folder : context->variant->folder,
                     "does not link")
               ? program
               : NULL;
}

/* Two digits, or fewer after a failure. */
static const char *run_probe(struct build_context *context)
{
    const char *program = build_make_folder(context) ? build_program(context) : NULL;
    if (!program)
        return "";
    struct strings words = {0};
    strings_add(&words, program);
    build_run(context, &words, context->folder, "fails");
    const char *report = strstr(context->last_output, REPORT);
    return arena_format(&context->arena, "%.2s", report ? report + strlen(REPORT) : "");
}

/* Where the answer is kept for this command's other builds with these flags; or NULL. */
static const char *answer_path(struct build_context *context)
{
    struct strings words = linker_words(context, false);
    strings_add(&words, context->variant->folder);
    return build_answer_path(context, "float-modes", &words);
}

void find_float_mode(const struct bound_variant *bound, struct build *build)
{
    const struct variant_spec *variant = bound->variant;
    if (variant->is_gpu || (!variant->compiler.count && !variant->flags.count))
        return;
    struct build_context context = {.bound = bound, .variant = variant};
    const char *path = answer_path(&context);
    char *kept = path ? read_file(path, 2, NULL) : NULL;
    const bool is_kept = kept && strlen(kept) == 2;
    const char *answer = is_kept ? kept : run_probe(&context);
    if (path && !is_kept)
        write_scratch_file(path, answer);
    build->flushes_denormal_results = answer[0] == '1';
    build->flushes_denormal_inputs = answer[0] && answer[1] == '1';
    free(kept);
    build_context_free(&context);
}
