/* Seeded random texts, written in each format and read back by a reader that fails on markup. */
#include "unit.h"

#include "present/escape.h"
#include "util/memory.h"
#include "util/strbuf.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXTS = 20000
};

static char *random_text(unsigned short seed[3])
{
    static const char *const pieces[] = {"\\input", "www.", "://", "&amp;", "\u00e9", "\uff1d",
                                         "--",      "^^5c", "1. ", " ",     "  "};
    struct strbuf raw = {0};
    for (long length = nrand48(seed) % 12; length > 0; length--) {
        const long kind = nrand48(seed) % 4;
        if (kind == 0)
            strbuf_add(&raw, pieces[(size_t)nrand48(seed) % COUNT_OF(pieces)]);
        else
            strbuf_format(&raw, "%c", (int)(1 + nrand48(seed) % (kind == 1 ? 255 : 126)));
    }
    char *text = clean_text(strbuf_text(&raw));
    strbuf_free(&raw);
    return text;
}

static void for_random_texts(void (*write)(FILE *, const char *),
                             void (*check)(const char *text, const char *written))
{
    unsigned short seed[3] = {7, 8, 9};
    for (int i = 0; i < TEXTS; i++) {
        char *text = random_text(seed);
        char *written = NULL;
        size_t size = 0;
        FILE *stream = open_memstream(&written, &size);
        write(stream, text);
        fclose(stream);
        for (size_t k = 0; k < size; k++)
            assert_false(iscntrl((unsigned char)written[k]));
        check(text, written);
        free(written);
        free(text);
    }
}

static void check_csv(const char *text, const char *written)
{
    struct strbuf cell = {0};
    const bool quoted = *written == '"';
    const char *at = written + quoted;
    for (; *at && (*at != '"' || (quoted && *++at == '"')); at++) {
        assert_true(quoted || !strchr(",;", *at));
        strbuf_format(&cell, "%c", *at);
    }
    assert_string_equal(at, "");
    const char *read = strbuf_text(&cell);
    const char *start = read + strspn(read, " ");
    assert_false(*start && strchr("=+-@", *start));
    assert_false(starts_with(start, "\uff1d"));
    assert_string_equal(read + (*read == '\'' && *text != '\''), text);
    strbuf_free(&cell);
}

struct spelling {
    const char *written, *meaning;
};

static bool read_spelling(const char **at, struct strbuf *read, const struct spelling *spellings)
{
    for (; spellings->written; spellings++) {
        if (starts_with(*at, spellings->written)) {
            *at += strlen(spellings->written);
            strbuf_add(read, spellings->meaning);
            return true;
        }
    }
    return false;
}

static void check_markdown(const char *text, const char *written)
{
    static const struct spelling entities[] = {{"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}, {0}};
    assert_false(*written && strchr(" -+=:", *written));
    assert_false(starts_with(written, "1. "));
    assert_null(strstr(written, "www."));
    struct strbuf read = {0};
    for (const char *at = written; *at;) {
        if (read_spelling(&at, &read, entities))
            continue;
        if (*at == '\\')
            assert_true(ispunct((unsigned char)*++at));
        else
            assert_false(strchr("`*_[]<>&|~#$@", *at) || starts_with(at, "://"));
        strbuf_format(&read, "%c", *at++);
    }
    assert_string_equal(strbuf_text(&read), text + strspn(text, " "));
    strbuf_free(&read);
}

static void check_latex(const char *text, const char *written)
{
    static const struct spelling commands[] = {{"\\textbackslash{}", "\\"},
                                               {"\\textasciicircum{}", "^"},
                                               {"\\textasciitilde{}", "~"},
                                               {"\\textless{}", "<"},
                                               {"\\textgreater{}", ">"},
                                               {"\\textbar{}", "|"},
                                               {"\\textasciigrave{}", "`"},
                                               {"\\texttt{\\char34}", "\""},
                                               {"{[}", "["},
                                               {"{]}", "]"},
                                               {"{*}", "*"},
                                               {"{}", ""},
                                               {0}};
    assert_null(strstr(written, "--"));
    struct strbuf read = {0};
    for (const char *at = written; *at;) {
        if (read_spelling(&at, &read, commands))
            continue;
        if (*at == '\\')
            assert_true(*++at && strchr("#$%&_{}", *at));
        else
            assert_null(strchr("#$%&_{}^~<>|`\"[]*", *at));
        strbuf_format(&read, "%c", *at++);
    }
    assert_string_equal(strbuf_text(&read), text);
    strbuf_free(&read);
}

static void a_csv_cell_is_one_cell_and_no_formula(void **state)
{
    (void)state;
    for_random_texts(write_csv_text, check_csv);
}

static void markdown_holds_no_markup(void **state)
{
    (void)state;
    for_random_texts(write_markdown_text, check_markdown);
}

static void latex_holds_no_command(void **state)
{
    (void)state;
    for_random_texts(write_latex_text, check_latex);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_csv_cell_is_one_cell_and_no_formula),
        cmocka_unit_test(markdown_holds_no_markup),
        cmocka_unit_test(latex_holds_no_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
