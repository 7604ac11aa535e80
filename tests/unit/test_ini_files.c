/* Experiment files as people and their editors write them. */
#include "planning.h"
#include "seeded.h"

#include "ini/bounds.h"
#include "util/scan.h"

#include <uchar.h>

static void assert_usual_plan(const char *bytes, size_t size)
{
    struct plan *plan = plan_bytes(bytes, size, sample_request());
    assert_true(plan->experiments[0].settings.max_time == 2);
    assert_plan(plan, "variant n precision", "cpu/blas 8 f64; cpu/blas 16 f64");
}

static void every_spelling_gives_the_same_plan(void **state)
{
    (void)state;
    static const char *const files[] = {
        MM "variants = cpu/blas\nn = 8, 16\nprecision = f64\nmax-time = 2s\n",
        "\xef\xbb\xbf[experiment a]\r\nplugin=mm\r\nvariants=cpu/blas\r\nn=8,16\r\n"
        "precision=f64\r\nmax-time=2s",
        "[experiment a]\rplugin=mm\rvariants=cpu/blas\rn=8,16\rprecision=f64\rmax-time=2s\r",
        "  [ EXPERIMENT  a ]\n    Plugin = MM\n\tVARIANTS\t=\tCPU/Blas\n      N = 8, 16  \n"
        "  Precision: F64\n        MAX_TIME = 2S",
        "# note\n[experiment a] ; note\n  ; note \xe9\nplugin = mm # note\nvariants = cpu/blas "
        "#note\n"
        "n = 8, 16 ;note, 32\nprecision = f64 ; it's\nmax-time = 2s\t# 'note'",
        "[experiment \"a\"]\nplugin = \"mm\"\nvariants = 'cpu/blas'\nn = \"8, 16\" ; note\n"
        "precision = \"f64\", 'f64'\nmax-time = \"2s\"",
        "[experiment a]\nplugin = mm,\nvariants = all,\nwhere = variant == 'cpu/blas',\n"
        "n = 8, 16,\nprecision = f64 ,\nmax-time = 2s,",
        MM "variants =\n  cpu/blas\nn = 8, ; note\n\n; note\n16,\nprecision = f64\nmax-time = 2s",
        MM "variants = cpu/blas\nn = 8..32 \\\ntimes 2\nwhere = n < 9 or\n  n == 16\n"
           "precision = f64\nmax-time = 2s",
        "[Run]\nplugin = mm\nmax_time = 2s\n[experiment a]\nvariants = cpu/blas\n"
        "(N,Precision) = (8, f64),\n                (16, 'F64',),",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_usual_plan(files[i], strlen(files[i]));
}

static void utf16_is_read_in_either_order_with_or_without_its_mark(void **state)
{
    (void)state;
    static const char16_t text[] =
        u"\ufeff[experiment a]\r\nplugin = one\r\ntitle = \u00e9\u6f22\U0001F600\r\n";
    for (int form = 0; form < 4; form++) {
        char bytes[sizeof text] = {0};
        size_t size = 0;
        for (const char16_t *unit = text + form / 2; *unit; unit++, size += 2) {
            bytes[size + form % 2] = (char)(*unit & 0xff);
            bytes[size + 1 - form % 2] = (char)(*unit >> 8);
        }
        struct plan *plan = plan_bytes(bytes, size, sample_request());
        assert_string_equal(plan->outline->experiments[0].title, "\u00e9\u6f22\U0001F600");
        plan_free(plan);
        assert_bytes_refused(bytes, size - 1, sample_request(), "half a character");
    }
}

static void long_lines_are_neither_cut_nor_split(void **state)
{
    (void)state;
    for (int padding = 150; padding < 450; padding++) {
        char *text =
            format_text(MM "variants = cpu/blas\n;%*s m = 0\nn = 8,%*s16\nprecision = f64\n"
                           "max-time = 2s",
                        padding, "", padding, "");
        assert_usual_plan(text, strlen(text));
        free(text);
    }
    char *text =
        format_text("[experiment %0100d]\nplugin = one\n[experiment %0100d]\nplugin = one", 1, 2);
    struct plan *plan = plan_of(text);
    assert_int_equal(strlen(plan->experiments[1].name), 100);
    plan_free(plan);
    free(text);
}

static void names_and_values_of_every_length_are_whole(void **state)
{
    (void)state;
    for (int length = 1; length <= 300; length++) {
        char *name = format_text("%0*d", length < MAX_NAME_BYTES ? length : MAX_NAME_BYTES, 7);
        char *title = format_text("%0*d", length, 7);
        char *text = format_text("[experiment %s]\nplugin = one\ntitle = %s", name, title);
        struct plan *plan = plan_of(text);
        assert_string_equal(plan->outline->experiments[0].name, name);
        assert_string_equal(plan->outline->experiments[0].title, title);
        plan_free(plan);
        free(text);
        free(title);
        free(name);
    }
}

static void half_a_surrogate_pair_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char16_t text[] = u"\ufeff[experiment a]\nplugin = one\ntitle = \xd83d!\nn = 1\n";
    assert_bytes_refused((const char *)text, sizeof text - sizeof *text, sample_request(),
                         "test.ini:3: starts as UTF-16, but has half a character");
}

static void a_declared_parameter_wins_over_a_core_key(void **state)
{
    (void)state;
    struct plan *plan = plan_of(ONE "max_time = 7\nmax-time = 2s");
    assert_true(plan->experiments[0].settings.max_time == 2);
    assert_plan(plan, "max_time", "7");
    assert_refused(MM "max_time = 1s\nmax-time = 2s", "test.ini:4: max-time: the key is repeated");
}

static void what_is_ambiguous_names_its_cause(void **state)
{
    (void)state;
    static const char *const commas[] = {
        "n = 400,000", "n = 1,024",         "n = 16,384",
        "n = 1,500",   "n = 8, 1,000,000",  "n = 1..2,500 step 500",
        "alpha = 0,5", "alpha = 0,25, 0,5", "alpha = 1,000.5"};
    for (size_t i = 0; i < COUNT_OF(commas); i++) {
        char *text = format_text(ONE "%s", commas[i]);
        assert_refused(text, "is ambiguous");
        free(text);
    }
    assert_cases(ONE "n = 64,128,256, 100,200, 1,2,30", "n", "64; 128; 256; 100; 200; 1; 2; 30");
    assert_cases(ONE "alpha = 0.5,1.5,2,1e-3,7", "alpha", "0.5; 1.5; 2; 0.001; 7");
    assert_refused(ONE "max-time = 0,5s", "test.ini:3: max-time: '0,5s' has a comma");
    assert_refused(ONE "n = 1\nN = 2",
                   "test.ini:4: n: the key is repeated; it first appears on line 3");
    assert_refused(ONE "n =\nalpha = 1", "test.ini:3: n: the sweep is empty");
    assert_refused(ONE "n = 1,, 2", "missing between two commas");
    assert_refused(ONE "n = 1, 2\n    3", "put a comma between values");
    assert_refused(ONE "n = 1, 2\n3", "test.ini:4: '3' is neither");
    assert_refused(MM "baseline = cpu/blas\n    threads=1",
                   "could be a key or part of the baseline");
    assert_refused(ONE "[Experiment A]", "repeated; it first appears on line 1");
}

static void broken_files_name_their_line(void **state)
{
    (void)state;
    assert_refused("n = 1\n" ONE, "test.ini:1: n: comes before any section");
    assert_refused(ONE "[experiment b", "test.ini:3: the heading");
    assert_refused(ONE "[experment b]", "did you mean 'experiment'?");
    assert_refused(ONE "[sizes]", "write [experiment sizes]");
    assert_refused(ONE "[experiment]", "needs a name");
    assert_refused(ONE "title = caf\xe9",
                   "test.ini:3: the line has a control character or is not UTF-8");
    assert_refused(ONE "n\u00a0= 1", "no-break space");
    assert_refused(ONE "n =\u00a01", "no-break space");
    assert_bytes_refused(ONE "n = 1\0 2", sizeof ONE + 7, sample_request(),
                         "test.ini:3: has a NUL");
    struct diagnostics diagnostics = {0};
    assert_null(outline_read("/", &diagnostics));
    char *errors = diagnostics_take(&diagnostics);
    assert_string_equal(errors, "/: cannot be read: Is a directory");
    free(errors);
}

static void assert_title(const char *typed, const char *title)
{
    char *text = format_text(ONE "title = %s\nn = 1", typed);
    struct plan *plan = plan_of(text);
    assert_string_equal(plan->outline->experiments[0].title, title);
    plan_free(plan);
    free(text);
}

static void titles_keep_their_punctuation(void **state)
{
    (void)state;
    assert_title("GPU #2: Bob's a=b; c, ; note", "GPU #2: Bob's a=b; c,");
    assert_title("\"a ; b\" # note", "a ; b");
    assert_title("the '90s ; it's a note", "the '90s");
    assert_title("\"one\" and \"two\"", "\"one\" and \"two\"");
    assert_title("C:\\ \\", "C:\\ \\");
}

static void any_title_or_name_survives_quoting_and_the_config_text(void **state)
{
    (void)state;
    static const char *const pieces[] = {"\"", "'", " ", ";", "#",  ",", "\\",     "=",  ":",
                                         "[",  "]", "(", "a", "\t", ".", "\u00e9", "%s", "`"};
    for (int trial = 0; trial < 2000; trial++) {
        struct strings parts = {0};
        for (int64_t i = draw(1, 8); i > 0; i--)
            strings_add(&parts, DRAW_FROM(pieces));
        char *wild = strings_join(&parts, ""), *quoted = quoted_copy(wild);
        char *text =
            format_text("[experiment %s]\nplugin = one\ntitle = %s\nbaseline = %s:cpu/only", quoted,
                        quoted, quoted);
        char *override = format_text("run.title=x%s", wild);
        struct plan_request request = sample_request();
        request.overrides = &(struct strings){&override, 1};
        struct plan *plan = plan_with(text, request);
        assert_string_equal(plan->outline->experiments[0].name, wild);
        assert_string_equal(plan->outline->experiments[0].title, wild);
        assert_string_equal(plan->outline->experiments[0].baseline.experiment, wild);
        plan_free(plan);
        free(override);
        free(text);
        free(quoted);
        free(wild);
        strings_free(&parts);
    }
}

/* Each line has its number between `before` and `after`. */
static void assert_lines_refused(const char *head, const char *before, const char *after, int count,
                                 const char *cause)
{
    struct strings lines = {0};
    strings_add(&lines, head);
    for (int i = 0; i < count; i++)
        *APPEND(lines.items, lines.count) = format_text("%s%d%s", before, i, after);
    char *text = strings_join(&lines, "\n");
    assert_refused(text, cause);
    free(text);
    strings_free(&lines);
}

static void limits_are_stated(void **state)
{
    (void)state;
    assert_refused(ONE "n = 1..1e18", "more values than the limit of 2000000");
    assert_refused(ONE "n = 1..9 log 1e18", "more values than the limit");
    assert_refused(ONE "alpha = 1..2 times 1.0000000001", "more values than the limit");
    assert_refused(ONE "alpha = 0..1e300 step 1e-300", "more values than the limit");
    assert_refused(MM "n = 1..1000\nm = 1..1000", "more cases than the limit of 1000000");
    assert_refused(MM "n = 1..10k\nm = 1..10k\nwhere = m == n", "before `where` than the limit");
    assert_lines_refused(ONE, "k", " = 1", MAX_SECTION_KEYS, "more keys than the limit");
    assert_lines_refused(ONE, "stray ", "", 1000, "further errors are not shown");
    assert_lines_refused(ONE, "; a comment, of which there are a great many: ", "", 100000,
                         "larger than the limit of 4 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_plan),
        cmocka_unit_test(utf16_is_read_in_either_order_with_or_without_its_mark),
        cmocka_unit_test(long_lines_are_neither_cut_nor_split),
        cmocka_unit_test(names_and_values_of_every_length_are_whole),
        cmocka_unit_test(half_a_surrogate_pair_is_refused_with_its_line),
        cmocka_unit_test(a_declared_parameter_wins_over_a_core_key),
        cmocka_unit_test(what_is_ambiguous_names_its_cause),
        cmocka_unit_test(broken_files_name_their_line),
        cmocka_unit_test(titles_keep_their_punctuation),
        cmocka_unit_test(any_title_or_name_survives_quoting_and_the_config_text),
        cmocka_unit_test(limits_are_stated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
