/* The words of a statement, found without parsing it. */
#include "spec/reader.h"

#include "util/memory.h"

#include <stdlib.h>

void add_statement_words(struct strings *words, const char *code, enum language language)
{
    for (const char *at = code; *(at += strcspn(at, NAME_CHARACTERS));) {
        char *word = trimmed_copy(at, strspn(at, NAME_CHARACTERS));
        at += strlen(word);
        if (language == LANGUAGE_FORTRAN)
            make_lower_case(word);
        if (is_identifier(word))
            add_once(words, word);
        free(word);
    }
}

/* Fortran has no escapes; its doubled quote reads as the start of another literal. */
static char *end_of_literal(char *at, bool is_fortran)
{
    const char quote = *at++;
    for (; *at && *at != quote; at++)
        at += !is_fortran && *at == '\\' && at[1];
    return at + (*at == quote);
}

/* `at` itself if neither starts there. */
static char *end_of_comment_or_literal(char *at, enum language language)
{
    const bool is_fortran = language == LANGUAGE_FORTRAN;
    if (starts_with(at, is_fortran ? "!" : language == LANGUAGE_PYTHON ? "#" : "//"))
        return strchrnul(at, '\n');
    char *closing = !is_fortran && starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
    if (closing)
        return closing + 2;
    return is_one_of(*at, "\"'") ? end_of_literal(at, is_fortran) : at;
}

static void blank_comments_and_literals(char *code, enum language language)
{
    for (char *at = code; *at;) {
        char *end = end_of_comment_or_literal(at, language);
        memset(at, ' ', (size_t)(end - at));
        /* A number is passed whole, since a quote may group its digits. */
        const size_t word =
            strspn(at, is_one_of(*at, DIGITS) ? NAME_CHARACTERS "'" : NAME_CHARACTERS);
        at = end > at ? end : at + (word ? word : 1);
    }
}

bool statement_mentions(const struct variant_spec *variant, enum statement_key key,
                        const char *name)
{
    if (!variant->statements[key])
        return false;
    const bool is_fortran = variant->language == LANGUAGE_FORTRAN;
    char *code = copy_text(variant->statements[key]->value);
    blank_comments_and_literals(code, variant->language);
    struct strings words = {0};
    add_statement_words(&words, code, variant->language);
    const bool mentions =
        (is_fortran ? strings_find_any_case(&words, name) : strings_find(&words, name)) >= 0;
    strings_free(&words);
    free(code);
    return mentions;
}
