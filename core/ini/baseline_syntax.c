#include "ini/baseline_syntax.h"

#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Takes a quoted string, or else all up to one of `stops`. */
static char *take_word(const char **at, const char *stops)
{
    const size_t quoted = quoted_length(*at);
    const size_t length = quoted ? quoted : strcspn(*at, stops);
    char *typed = trimmed_copy(*at, length);
    char *word = unquoted_copy(typed);
    free(typed);
    *at = skip_blanks(*at + length);
    return word;
}

static char *take_experiment(const char **at)
{
    const size_t quoted = quoted_length(*at);
    const char *colon = quoted ? skip_blanks(*at + quoted) : memrchr(*at, ':', strcspn(*at, "="));
    if (!colon || *colon != ':')
        return NULL;
    char *name = quoted ? take_word(at, "") : trimmed_copy(*at, (size_t)(colon - *at));
    *at = skip_blanks(colon + 1);
    return name;
}

/* False at a word that is out of place. */
static bool take_term(const char **at, struct baseline *baseline)
{
    char *word = take_word(at, BLANKS ",=");
    if (**at != '=') {
        const bool first = !baseline->variant && !baseline->binding_count;
        free(baseline->variant);
        baseline->variant = word;
        return first && *word;
    }
    *at = skip_blanks(*at + 1);
    const bool has_value = **at && **at != ',';
    struct binding *binding = APPEND(baseline->bindings, baseline->binding_count);
    make_lower_case(word);
    *binding = (struct binding){word, take_word(at, BLANKS ","), NAN};
    if (parse_real(binding->text, &binding->number))
        binding->number = NAN;
    return *word && has_value;
}

struct baseline baseline_parse(const struct entry *entry, struct diagnostics *diagnostics)
{
    struct baseline baseline = {0};
    if (!entry)
        return baseline;
    const char *at = skip_blanks(entry->value);
    bool understood = *at;
    baseline.experiment = take_experiment(&at);
    for (; understood && *at; at += strspn(at, BLANKS ","))
        understood = take_term(&at, &baseline);
    if (!understood) {
        diagnose(diagnostics, entry->place, entry->key,
                 "'%.80s' is not of the form [EXPERIMENT:]VARIANT [KEY=VALUE ...]", entry->value);
        baseline_free(&baseline);
    }
    return baseline;
}

void baseline_free(struct baseline *baseline)
{
    for (size_t i = 0; i < baseline->binding_count; i++) {
        free(baseline->bindings[i].key);
        free(baseline->bindings[i].text);
    }
    free(baseline->bindings);
    free(baseline->experiment);
    free(baseline->variant);
    *baseline = (struct baseline){0};
}

static char *word_text(const char *word)
{
    return !*word || strpbrk(word, BLANKS ",:=\"';#") ? quoted_copy(word) : copy_text(word);
}

char *baseline_text(const struct baseline *baseline)
{
    struct strings words = {0};
    if (baseline->variant)
        *APPEND(words.items, words.count) = word_text(baseline->variant);
    for (size_t i = 0; i < baseline->binding_count; i++) {
        char *value = word_text(baseline->bindings[i].text);
        strings_format(&words, "%s=%s", baseline->bindings[i].key, value);
        free(value);
    }
    char *terms = strings_join(&words, " ");
    strings_free(&words);
    if (!baseline->experiment)
        return terms;
    char *experiment = word_text(baseline->experiment);
    char *text = format_text("%s:%s", experiment, terms);
    free(experiment);
    free(terms);
    return text;
}
