/* jansson refuses NaN and invalid UTF-8; these take anything, and read absent fields safely. */
#ifndef PERFLAB_UTIL_JSON_H
#define PERFLAB_UTIL_JSON_H

#include "util/stats.h"
#include "util/text.h"

#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* Far finer than any timer, and a third shorter than the default. */
#define JSON_USUAL_PRECISION JSON_REAL_PRECISION(15)

/* Null if not finite. */
static inline void put_number(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}

static inline void put_integer(json_t *object, const char *key, long long value)
{
    json_object_set_new(object, key, json_integer(value));
}

static inline void put_flag(json_t *object, const char *key, bool value)
{
    json_object_set_new(object, key, json_boolean(value));
}

static inline json_t *json_clean_string(const char *text)
{
    char *clean = clean_text(text ? text : "");
    json_t *string = json_string(clean);
    free(clean);
    return string;
}

static inline void put_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_clean_string(text));
}

static inline json_t *json_clean_strings(const struct strings *texts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(list, json_clean_string(texts->items[i]));
    return list;
}

static inline void put_texts(json_t *object, const char *key, const struct strings *texts)
{
    json_object_set_new(object, key, json_clean_strings(texts));
}

/* `centre` names the interval's middle value. Null if that is not finite. */
static inline void put_interval(json_t *object, const char *key, const char *centre,
                                struct interval interval)
{
    json_t *value = isfinite(interval.median) ? json_object() : json_null();
    if (json_is_object(value)) {
        put_number(value, centre, interval.median);
        put_number(value, "ci_low", interval.low);
        put_number(value, "ci_high", interval.high);
    }
    json_object_set_new(object, key, value);
}

static inline void add_unique_text(json_t *array, const char *text)
{
    json_t *string = json_clean_string(text);
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (json_equal(json_array_get(array, i), string)) {
            json_decref(string);
            return;
        }
    }
    json_array_append_new(array, string);
}

/* NaN unless a number. */
static inline double get_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* 0 unless an integer. */
static inline long long get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* 0 unless a number from 0 to INT_MAX. */
static inline int get_count(const json_t *object, const char *key)
{
    const double count = get_number(object, key);
    return count >= 0 && count <= INT_MAX ? (int)count : 0;
}

static inline bool get_flag(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_true(value);
}

/* "" unless a string. */
static inline const char *get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* JSON with no more digits than it takes to keep every number. The caller frees it. */
char *json_exact_text(const json_t *value, size_t flags);
/* A copy with every name and string as clean_text leaves it. */
json_t *json_clean_copy(const json_t *value);

#endif
