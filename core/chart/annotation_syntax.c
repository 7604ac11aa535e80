#include "chart/annotation_syntax.h"

#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool read_coordinate(const char *text, double *value)
{
    return (!parse_real(text, value) || !parse_duration(text, value)) && is_drawable(*value);
}

/* A quoted string, or else all up to one of `stops`. */
static char *take_text(const char **at, const char *stops)
{
    const size_t quoted = quoted_length(*at);
    char *typed = trimmed_copy(*at, quoted ? quoted : strcspn(*at, stops));
    *at = skip_blanks(*at + (quoted ? quoted : strcspn(*at, stops)));
    char *text = unquoted_copy(typed);
    free(typed);
    return text;
}

static bool take_sign(const char **at, char sign)
{
    const bool is_there = **at == sign;
    *at = skip_blanks(*at + is_there);
    return is_there;
}

static bool take_value(const char **at, const char *stops, double *value)
{
    char *text = take_text(at, stops);
    const bool is_number = read_coordinate(text, value);
    free(text);
    return is_number;
}

static bool take_annotation(const char **at, enum annotation_form form,
                            struct annotation *annotation)
{
    if (form == FORM_LINE) {
        if (!take_value(at, BLANKS ",", &annotation->value))
            return false;
    } else {
        if (!take_sign(at, '('))
            return false;
        annotation->x_text = take_text(at, ",)");
        if (!read_coordinate(annotation->x_text, &annotation->x))
            annotation->x = NAN;
        if (!take_sign(at, ',') || !take_value(at, ",)", &annotation->value) || !take_sign(at, ')'))
            return false;
    }
    annotation->text = take_text(at, ",");
    return (form == FORM_LINE || (*annotation->text != '\0') == (form == FORM_NOTE)) &&
           (!**at || take_sign(at, ','));
}

void annotations_read(struct annotations *annotations, const struct entry *entry,
                      enum annotation_form form, struct diagnostics *diagnostics)
{
    static const char *const examples[] = {[FORM_LINE] = "3350 \"Datasheet\", 100",
                                           [FORM_POINT] = "(1024, 310), (2048, 420.5)",
                                           [FORM_NOTE] = "(1024, 310) \"Leaves the cache\""};
    const char *at = entry->value;
    do {
        const char *start = at;
        if (!take_annotation(&at, form, APPEND(annotations->items, annotations->count))) {
            diagnose(diagnostics, entry->place, entry->key,
                     "'%.80s' is not a list such as %s; quote a text that holds a comma", start,
                     examples[form]);
            return;
        }
    } while (*at);
}

void annotations_free(struct annotations *annotations)
{
    for (size_t i = 0; i < annotations->count; i++) {
        free(annotations->items[i].x_text);
        free(annotations->items[i].text);
    }
    free(annotations->items);
}
