#include "results/line.h"

#include "util/memory.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_SAMPLES = 64
};

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " ");
}

/* Reads "[1e-6, 2e-6]" and returns its end, or NULL for anything less plain. */
static const char *read_numbers(const char *at, double *numbers, size_t *count)
{
    for (char before = '['; *at == before && *count < USUAL_SAMPLES; before = ',') {
        at = skip_spaces(at + 1);
        char *end = NULL;
        numbers[*count] = strtod(at, &end);
        if (!isdigit((unsigned char)*at) || !isfinite(numbers[(*count)++]))
            return NULL;
        at = skip_spaces(end);
    }
    return *count && *at == ']' ? at + 1 : NULL;
}

/* Parses the line with `true` in place of its samples, which also shows whether the list that
 * was found is the record's own and not one inside another field. */
static bool parse_quickly(struct parsed_line *line, const char *text, size_t length,
                          struct arena *arena)
{
    static const char key[] = "\"sample_seconds\":";
    const char *found = memmem(text, length, key, strlen(key));
    if (!found)
        return false;
    double samples[USUAL_SAMPLES];
    size_t count = 0;
    const char *list = skip_spaces(found + strlen(key));
    const char *rest = read_numbers(list, samples, &count);
    if (!rest || rest > text + length)
        return false;
    char *shorter = allocate_zeroed(length + sizeof "true", 1);
    char *end = stpcpy(mempcpy(shorter, text, (size_t)(list - text)), "true");
    end = mempcpy(end, rest, (size_t)(text + length - rest));
    json_t *object = json_loadb(shorter, (size_t)(end - shorter), JSON_ALLOW_NUL, NULL);
    free(shorter);
    const json_t *mark = json_object_get(object, "sample_seconds");
    if (!json_is_true(mark)) {
        json_decref(object);
        return false;
    }
    line->object = object;
    line->samples = arena_take(arena, count, sizeof *samples);
    line->sample_count = count;
    memcpy(line->samples, samples, count * sizeof *samples);
    return true;
}

struct parsed_line parse_line(const char *text, size_t length, struct arena *arena)
{
    struct parsed_line line = {0};
    if (parse_quickly(&line, text, length, arena))
        return line;
    line.object = json_loadb(text, length, JSON_ALLOW_NUL, &line.error);
    const json_t *samples = json_object_get(line.object, "sample_seconds");
    line.samples = arena_take(arena, json_array_size(samples), sizeof(double));
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        if (json_is_number(sample))
            line.samples[line.sample_count++] = json_number_value(sample);
    }
    return line;
}
