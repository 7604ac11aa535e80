#include "results/fields.h"

#include "util/number_text.h"

#include <math.h>

static const char *value_as_text(const json_t *value, struct arena *arena)
{
    if (json_is_string(value))
        return arena_text(arena, json_string_value(value));
    struct short_text out = {""};
    if (json_is_integer(value))
        snprintf(out.text, sizeof out.text, "%lld", (long long)json_integer_value(value));
    else if (json_is_real(value))
        out = exact_text(json_real_value(value));
    else if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    return arena_copy(arena, out.text);
}

struct fields fields_read(json_t *object, struct arena *arena)
{
    struct fields fields = {arena_take(arena, json_object_size(object), sizeof(struct field)), 0};
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const json_t *value = json_object_iter_value(at);
        const char *name = arena_text(arena, json_object_iter_key(at));
        fields.items[fields.count++] =
            (struct field){.name = name,
                           .label = name,
                           .text = value_as_text(value, arena),
                           .hash = "",
                           .number = json_is_number(value) ? json_number_value(value) : NAN};
    }
    return fields;
}

const struct field *fields_find(const struct fields *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++)
        if (text_equal(fields->items[i].name, name))
            return &fields->items[i];
    return NULL;
}

double fields_number(const struct fields *fields, const char *name)
{
    const struct field *field = fields_find(fields, name);
    return field ? field->number : NAN;
}

void tally_fields(struct tally *tally, const struct fields *fields)
{
    for (size_t i = 0; i < fields->count; i++)
        tally_add(tally, fields->items[i].name);
}
