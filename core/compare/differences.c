/* What, besides the code, may explain a change. */
#include "compare/changes.h"

#include "util/json.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/strbuf.h"
#include "util/tally.h"

static const struct {
    const char *group, *field, *what;
} host_facts[] = {
    {NULL, "hostname", "machines differ: host"},
    {"cpu", "name", "machines differ: CPU"},
    {"cpu", "cores", "machines differ: cores"},
    {"cpu", "simd", "machines differ: SIMD"},
    {"gpu", "name", "machines differ: GPU"},
    {"gpu", "driver", "machines differ: GPU driver"},
    {NULL, "system", "machines differ: system"},
    {"gpu", "runtime", "libraries differ: CUDA runtime"},
    {NULL, "perflab", "versions differ: perflab"},
};

static void add_value(struct strbuf *line, const json_t *value)
{
    if (json_is_string(value))
        strbuf_add(line, json_string_value(value));
    else
        strbuf_add(line,
                   json_is_number(value) ? exact_text(json_number_value(value)).text : "none");
}

static void note_difference(struct tally *warnings, const char *what, const json_t *before,
                            const json_t *after)
{
    struct strbuf was = {0};
    struct strbuf is = {0};
    add_value(&was, before);
    add_value(&is, after);
    if (!text_equal(strbuf_text(&was), strbuf_text(&is))) {
        char *line =
            format_text("The %s was %s and is now %s.", what, strbuf_text(&was), strbuf_text(&is));
        tally_add(warnings, line);
        free(line);
    }
    strbuf_free(&was);
    strbuf_free(&is);
}

static const json_t *host_fact(const json_t *host, size_t fact)
{
    const char *group = host_facts[fact].group;
    return json_object_get(group ? json_object_get(host, group) : host, host_facts[fact].field);
}

static void compare_hosts(struct tally *warnings, const json_t *before, const json_t *after)
{
    for (size_t i = 0; i < COUNT_OF(host_facts); i++)
        note_difference(warnings, host_facts[i].what, host_fact(before, i), host_fact(after, i));
    json_t *sides[] = {json_object_get(before, "libraries"), json_object_get(after, "libraries")};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        for (void *at = json_object_iter(sides[i]); at; at = json_object_iter_next(sides[i], at)) {
            const char *name = json_object_iter_key(at);
            char *what = format_text("libraries differ: %s", name);
            note_difference(warnings, what, json_object_get(sides[0], name),
                            json_object_get(sides[1], name));
            free(what);
        }
    }
}

static void compare_defaults(struct tally *warnings, const struct record *before,
                             const struct record *after)
{
    for (size_t i = 0; i < before->params.count; i++) {
        const struct field *was = &before->params.items[i];
        const struct field *is = fields_find(&after->params, was->name);
        if (was->is_set || !is || text_equal(was->text, is->text))
            continue;
        char *line = format_text("The problems differ: in %s, the default of %s has changed.",
                                 before->experiment, was->name);
        tally_add(warnings, line);
        free(line);
    }
}

struct names comparison_warnings(const struct comparison *comparison)
{
    struct tally warnings = {0};
    struct map compared = {0};
    for (size_t i = 0; i < comparison->count; i++) {
        const struct change *change = &comparison->changes[i];
        if (!change->before || !change->after)
            continue;
        const struct record *before = change->before->record;
        const struct record *after = change->after->record;
        char *pair = format_text("%p %p", (const void *)before->host, (const void *)after->host);
        if (!map_get(&compared, pair))
            compare_hosts(&warnings, before->host, after->host);
        map_put(&compared, pair, change);
        free(pair);
        compare_defaults(&warnings, before, after);
    }
    map_free(&compared);
    const struct names lines = warnings.names;
    warnings.names = (struct names){0};
    tally_free(&warnings);
    return lines;
}
