/* What a build says of itself, with the real compilers. */
#include "unit.h"

#include "ini/document.h"
#include "protocol/scratch.h"
#include "util/paths.h"
#include "worker/compile/build.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *root;

static void put(const char *path, const char *text)
{
    assert_true(replace_file(path, text, strlen(text)));
}

/* Makes a project in a folder of that name, and goes there. */
static void enter_project(const char *name)
{
    assert_true(chdir(root) == 0 && make_folders(name) && chdir(name) == 0);
    assert_true(make_folders("first") && make_folders("second"));
    put("second/by.h", "#define BY 2\n");
    put("a.c", "#include <by.h>\nint f(void) { return BY; }\n");
    put("plain.c", "void f(void) {}\n");
    put("plain.cpp", "void f() {}\n");
    put("plain.f90", "subroutine f\nend\n");
}

/* Builds a cpu/ variant with these keys in the current folder, as a new command would. */
static const struct build *build_with(const char *keys)
{
    static int commands;
    char *scratch = format_text("%s/scratch-%d/1", root, ++commands);
    assert_true(make_folders(scratch));
    setenv(SCRATCH_VARIABLE, scratch, 1);
    free(scratch);

    char *text = format_text("[variant w:cpu/a]\ncall = f()\n%s\n", keys);
    char *folder = realpath(".", NULL);
    struct diagnostics diagnostics = {0};
    struct document *document = document_parse(text, strlen(text), "test.ini", &diagnostics);
    const struct section *section = &document->variants[0];
    struct workload_spec *spec = workload_spec_read("w", NULL, &section, 1, &diagnostics);
    spec->variants[0].folder = folder;
    struct scope scope = {.spec = spec, .variant = &spec->variants[0], .diagnostics = &diagnostics};
    const struct bound_variant bound = bind_variant(&scope);
    assert_false(diagnostics_report(&diagnostics));
    const struct build *build = build_variant(&bound, 0);
    if (build->result != COMPILE_OK)
        fail_msg("%s", build->message);
    scope_free(&scope);
    workload_spec_free(spec);
    document_free(document);
    free(folder);
    free(text);
    return build;
}

#define KEYS "file = a.c\nflags = -Ifirst -Isecond"

static void inputs_are_the_same_in_another_run_and_folder(void **state)
{
    (void)state;
    enter_project("here");
    const struct build first = *build_with(KEYS);
    assert_int_equal(first.file_count, 2);
    const struct build *cached = build_with(KEYS);
    assert_string_equal(cached->inputs.hex, first.inputs.hex);
    assert_string_equal(cached->description.hex, first.description.hex);
    enter_project("and there");
    assert_string_equal(build_with(KEYS)->inputs.hex, first.inputs.hex);
}

static void inputs_follow_files_and_flags_and_the_description_only_keys(void **state)
{
    (void)state;
    enter_project("edited");
    const struct build first = *build_with(KEYS);
    const struct build *other = build_with(KEYS " -O2");
    assert_string_not_equal(other->inputs.hex, first.inputs.hex);
    assert_string_not_equal(other->description.hex, first.description.hex);

    put("first/by.h", "#define BY 2\n");
    const struct build hidden = *build_with(KEYS);
    assert_string_not_equal(hidden.inputs.hex, first.inputs.hex);
    assert_string_equal(hidden.description.hex, first.description.hex);

    put("first/by.h", "#define BY 2 /* only a comment is new */\n");
    assert_string_not_equal(build_with(KEYS)->inputs.hex, hidden.inputs.hex);
}

static void assert_flushes(const char *keys, bool flushes)
{
    const struct build *build = build_with(keys);
    if (build->flushes_denormal_results != flushes || build->flushes_denormal_inputs != flushes)
        fail_msg("with %s, FTZ is %d and DAZ is %d", keys, build->flushes_denormal_results,
                 build->flushes_denormal_inputs);
}

static void the_floating_point_mode_is_that_of_a_program(void **state)
{
    (void)state;
#if !defined __x86_64__ && !defined __aarch64__
    skip();
#endif
    enter_project("modes");
    assert_flushes("file = plain.c", false);
    assert_flushes("file = plain.c\nflags = -O2 -ffinite-math-only", false);
    assert_flushes("file = plain.c\nflags = -ffast-math -Wall -Wpedantic -Werror", true);
    assert_flushes("file = plain.c\nflags = -Ofast -O2", false);
    assert_flushes("file = plain.cpp\nflags = -Ofast", true);
    put("flags", "-funsafe-math-optimizations\n");
    assert_flushes("file = plain.c\ncompiler = cc @flags", true);
    if (!is_on_path("gfortran"))
        return;
    assert_flushes("file = plain.f90\nflags = -O2", false);
    assert_flushes("file = plain.f90\nflags = -Ofast -std=f2008 -ffpe-trap=underflow", true);
}

static int make_root(void **state)
{
    (void)state;
    char *pattern = format_text("%s/perflab-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    root = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    free(pattern);
    return !root || setenv("PERFLAB_CACHE", root, 1) != 0;
}

static int remove_root(void **state)
{
    (void)state;
    remove_folder(root);
    free(root);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_are_the_same_in_another_run_and_folder),
        cmocka_unit_test(inputs_follow_files_and_flags_and_the_description_only_keys),
        cmocka_unit_test(the_floating_point_mode_is_that_of_a_program),
    };
    return cmocka_run_group_tests(tests, make_root, remove_root);
}
