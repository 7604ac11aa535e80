#include "util/json.h"

char *json_exact_text(const json_t *value, size_t flags)
{
    char *text = json_dumps(value, flags | JSON_USUAL_PRECISION);
    json_t *read_back = json_loads(text, 0, NULL);
    if (!json_equal(value, read_back)) {
        free(text);
        text = json_dumps(value, flags);
    }
    json_decref(read_back);
    return text;
}

static void clean_in_place(json_t *value)
{
    if (json_is_string(value)) {
        char *clean = clean_text(json_string_value(value));
        json_string_set(value, clean);
        free(clean);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        clean_in_place(json_array_get(value, i));
    for (void *at = json_object_iter(value), *next = NULL; at; at = next) {
        next = json_object_iter_next(value, at);
        clean_in_place(json_object_iter_value(at));
        char *key = clean_text(json_object_iter_key(at));
        if (!text_equal(key, json_object_iter_key(at))) {
            json_object_set(value, key, json_object_iter_value(at));
            json_object_del(value, json_object_iter_key(at));
        }
        free(key);
    }
}

json_t *json_clean_copy(const json_t *value)
{
    json_t *copy = json_deep_copy(value);
    clean_in_place(copy);
    return copy;
}
