/* Seeded properties of the escaping and the text layout. */
#include "seeded.h"
#include "unit.h"

#include "chart/gnuplot/quote.h"
#include "chart/layout/typeset.h"
#include "present/escape.h"
#include "report/html.h"
#include "util/files.h"
#include "util/number_text.h"
#include "util/strbuf.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TRIALS = 1500
};

static char *random_text(void)
{
    static const char *const pieces[] = {"\"",  "'",      "''",     "\\",
                                         "\\n", "\\0",    "`",      "`touch ran`",
                                         "@",   "@macro", "#",      ";",
                                         "{",   "}",      "$",      "%s",
                                         "%",   "\n",     "\r",     "\t",
                                         "<",   ">",      "&",      "&lt;",
                                         "/",   "..",     "../../", "|",
                                         "-",   ".",      " ",      "0",
                                         "7",   "a",      "END",    "é",
                                         "行",  "\xff",   "\xc3",   "\x1b",
                                         "_",   "^",      "~",      "\nsystem 'touch ran'\n"};
    struct strbuf text = {0};
    for (int64_t count = draw(0, 12); count > 0; count--)
        strbuf_add(&text, DRAW_FROM(pieces));
    return strbuf_take(&text);
}

static bool run_gnuplot(char *script)
{
    pid_t process = 0;
    setenv("LC_ALL", "C.UTF-8", 1);
    int status = 0;
    if (posix_spawnp(&process, "gnuplot", NULL, NULL, (char *[]){"gnuplot", "-d", script, NULL},
                     environ))
        return false;
    assert_int_equal(waitpid(process, &status, 0), process);
    assert_int_equal(status, 0);
    return true;
}

/* In a comment and inside a block, as scripts have it. */
static void gnuplot_reads_back_what_was_quoted(void **state)
{
    (void)state;
    char folder[] = "/tmp/perflab-quote-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    struct strbuf script = {0}, expected = {0};
    strbuf_add(&script, "set encoding utf8\nmacro = 'expanded'\nset print 'printed'\n");
    for (int i = 0; i < TRIALS; i++) {
        char *text = random_text(), *clean = clean_text(text), *quoted = quote_for_gnuplot(text);
        strbuf_format(&script, "# %s\ndo for [i = 1:1] {\n    print \\\n %s\n}\n", quoted, quoted);
        strbuf_format(&expected, "%s\n", clean);
        free(quoted);
        free(clean);
        free(text);
    }
    assert_true(replace_file("script", script.bytes, script.length));
    const bool installed = run_gnuplot("script");
    char *printed = read_file("printed", 1 << 24, NULL);
    assert_false(is_file("ran"));
    if (installed)
        assert_string_equal(printed, expected.bytes);
    unlink("script");
    unlink("printed");
    assert_int_equal(rmdir(folder), 0);
    free(printed);
    strbuf_free(&script);
    strbuf_free(&expected);
    if (!installed)
        skip();
}

static void a_stem_is_one_plain_file_name(void **state)
{
    (void)state;
    for (int i = 0; i < TRIALS; i++) {
        char *text = random_text(), *stem = file_stem(text), *clean = clean_text(stem);
        assert_true(*stem && *stem != '.' && *stem != '-');
        assert_null(strpbrk(stem, "/\\ \t\n\"'`<>|&;$%#{}^~@*?"));
        assert_null(strstr(stem, ".."));
        assert_string_equal(stem, clean);
        free(clean);
        free(stem);
        free(text);
    }
}

static void a_long_stem_is_cut_between_characters(void **state)
{
    (void)state;
    struct strbuf text = {0};
    for (int i = 0; i < 200; i++)
        strbuf_add(&text, "行");
    char *stem = file_stem(text.bytes);
    assert_int_equal(strlen(stem), 102);
    free(stem);
    strbuf_free(&text);
}

static void html_holds_no_markup_and_loses_nothing(void **state)
{
    (void)state;
    for (int i = 0; i < TRIALS; i++) {
        char *raw = random_text(), *text = clean_text(raw), *html = NULL;
        size_t size = 0;
        FILE *stream = open_memstream(&html, &size);
        html_text(stream, text);
        fclose(stream);
        assert_null(strpbrk(html, "<>\"'"));
        char *to = html;
        for (char *at = html; *at; at++) {
            assert_true(*at != '&' || at[1] == '#');
            const char read = (char)(*at == '&' ? strtol(at + 2, &at, 10) : *at);
            *to++ = read;
        }
        *to = '\0';
        assert_string_equal(html, text);
        free(html);
        free(text);
        free(raw);
    }
}

static void add_without_spaces(struct strbuf *to, const char *text)
{
    for (; *text; text++)
        if (*text != ' ')
            strbuf_format(to, "%c", *text);
}

static void wrapped_lines_fit_and_keep_every_character(void **state)
{
    (void)state;
    for (int i = 0; i < TRIALS; i++) {
        char *raw = random_text(), *text = clean_text(raw);
        const double width = (double)draw(3, 30);
        struct strings lines = text_wrapped(text, width, 1000);
        struct strbuf before = {0}, after = {0};
        add_without_spaces(&before, text);
        for (size_t j = 0; j < lines.count; j++) {
            assert_true(text_width(lines.items[j]) <= width + 1e-6);
            add_without_spaces(&after, lines.items[j]);
        }
        assert_string_equal(strbuf_text(&after), strbuf_text(&before));

        char *shortened = text_shortened(text, width), *clean = clean_text(shortened);
        assert_true(text_width(shortened) <= width + 0.02);
        assert_string_equal(shortened, clean);
        free(clean);
        free(shortened);
        strbuf_free(&before);
        strbuf_free(&after);
        strings_free(&lines);
        free(text);
        free(raw);
    }
}

static void counts_are_short_and_exact(void **state)
{
    (void)state;
    assert_string_equal(count_text(4096).text, "4096");
    assert_string_equal(count_text(2e8).text, "200M");
    assert_string_equal(count_text(67108864).text, "64Mi");
    assert_string_equal(count_text(200000001).text, "200000001");
    assert_string_equal(count_text(0.25).text, "0.25");
    assert_string_equal(rounded_text(44756).text, "44800");
    assert_string_equal(seconds_text(2.5e-6).text, "2.50 µs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stem_is_one_plain_file_name),
        cmocka_unit_test(a_long_stem_is_cut_between_characters),
        cmocka_unit_test(html_holds_no_markup_and_loses_nothing),
        cmocka_unit_test(wrapped_lines_fit_and_keep_every_character),
        cmocka_unit_test(counts_are_short_and_exact),
        cmocka_unit_test(gnuplot_reads_back_what_was_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
