/* A name is FAMILY[/METHOD][/ARGUMENT]...[/OPTION]...[/threads:N], where an argument is VALUE or
 * NAME:VALUE. perflab's own exports have DEVICE/VARIANT for the method. */
#include "results/import_gbench_name.h"

#include "util/memory.h"
#include "util/scan.h"
#include "util/strbuf.h"

#include <string.h>

/* The length of the part that starts here. A slash among a template's arguments does not end it. */
static size_t part_length(const char *part)
{
    int depth = 0;
    size_t length = 0;
    for (; part[length] && (depth > 0 || part[length] != '/'); length++)
        depth += (part[length] == '<') - (part[length] == '>');
    return depth > 0 ? strcspn(part, "/") : length;
}

static struct strings parts_of(const char *name)
{
    struct strings parts = {0};
    for (size_t length = 0; *(name += strspn(name, "/")); name += length)
        strings_format(&parts, "%.*s", (int)(length = part_length(name)), name);
    return parts;
}

static bool is_integer(const char *text)
{
    text += *text == '-';
    return *text && !text[strspn(text, DIGITS)];
}

/* 0 unless it is a positive number that fits. */
static int count_in(const char *text)
{
    const long count = is_integer(text) ? strtol(text, NULL, 10) : 0;
    return count > 0 && count <= INT_MAX ? (int)count : 0;
}

/* The colon after an argument's name; or NULL. Any text can name a number. */
static const char *colon_of(const char *part)
{
    const char *last = strrchr(part, ':'), *first = strchr(part, ':');
    if (last && last > part && is_integer(last + 1))
        return last;
    return first && first > part && first[1] != ':' && strcspn(part, "<") > (size_t)(first - part)
               ? first
               : NULL;
}

/* A fixture's method, or the label of BENCHMARK_CAPTURE: a name as C++ has them. */
static bool is_method(const char *part)
{
    const char *end = part + strspn(part, LETTERS DIGITS "_");
    return is_one_of(*part, LETTERS "_") &&
           (!*end || (*end == '<' && strchr(end, '\0')[-1] == '>'));
}

/* Gives how many parts come before the options, which end a name in a fixed order. */
static size_t take_options(const struct strings *parts, size_t count, struct strbuf *options)
{
    static const char *const last_first[] = {"real_time", "manual_time", "process_time",
                                             "repeats:",  "iterations:", "min_warmup_time:",
                                             "min_time:"};
    size_t first = count;
    for (size_t i = 0; i < COUNT_OF(last_first) && first > 1; i++)
        first -= strchr(last_first[i], ':') ? starts_with(parts->items[first - 1], last_first[i])
                                            : text_equal(parts->items[first - 1], last_first[i]);
    for (size_t i = first; i < count; i++) {
        strbuf_separate(options, "/");
        strbuf_add(options, parts->items[i]);
    }
    return first;
}

/* NULL unless the last part gives the threads. An argument can have that name too. */
static const char *threads_in(const struct strings *parts, int threads, bool is_export)
{
    const char *last = parts->count > 1 ? parts->items[parts->count - 1] : "";
    if (!starts_with(last, "threads:"))
        return NULL;
    const char *value = strchr(last, ':') + 1;
    return is_export || (count_in(value) && (!threads || count_in(value) == threads)) ? value
                                                                                      : NULL;
}

static void put_argument(struct importer *importer, json_t *record, const char *part,
                         size_t *unnamed, bool may_be_threads)
{
    /* The benchmark then shares its work out among that many threads itself. */
    if (may_be_threads && starts_with(part, "threads:") && count_in(strchr(part, ':') + 1)) {
        put_integer(record, "threads", count_in(strchr(part, ':') + 1));
        return;
    }
    if (text_equal(part, "cache:cold") || text_equal(part, "cache:hot")) {
        put_text(record, "cache", strchr(part, ':') + 1);
        return;
    }
    const char *colon = colon_of(part);
    json_t *value = json_string(colon ? colon + 1 : part);
    importer_put_key(importer, record, "params",
                     colon ? arena_format(&importer->arena, "%.*s", (int)(colon - part), part)
                           : arena_format(&importer->arena, "arg%zu", (*unnamed)++),
                     value);
    json_decref(value);
}

json_t *gbench_add_record(struct importer *importer, const char *name, int threads)
{
    struct strings parts = parts_of(name);
    const bool is_export =
        parts.count > 3 &&
        (text_equal(parts.items[1], "cpu") || text_equal(parts.items[1], "gpu")) &&
        (strings_find(&parts, "cache:cold") >= 0 || strings_find(&parts, "cache:hot") >= 0);
    const char *setting = threads_in(&parts, threads, is_export);
    struct strbuf options = {0};
    const size_t end = take_options(&parts, parts.count - (setting != NULL), &options);

    const char *family = parts.count ? parts.items[0] : "", *variant = family;
    const char *device = importer->request->device ? importer->request->device : "cpu";
    const size_t plain = strcspn(family, "<");
    size_t first = 1;
    if (is_export) {
        device = parts.items[first++];
        variant = parts.items[first++];
    } else if (end > 1 && is_method(parts.items[1])) {
        variant = arena_format(&importer->arena, "%s%s", parts.items[first++], family + plain);
    }
    json_t *record = importer_add_record(
        importer, arena_format(&importer->arena, "%.*s", (int)plain, family), device, variant);

    put_integer(record, "threads", setting && count_in(setting) ? count_in(setting) : threads);
    if (setting && is_export)
        put_text(record, "threads_setting", setting);
    put_text(record, IMPORTED_OPTIONS, options.length ? strbuf_text(&options) : "none");
    for (size_t i = first, unnamed = 0; i < end; i++)
        put_argument(importer, record, parts.items[i], &unnamed,
                     !setting && text_equal(device, "cpu"));
    strbuf_free(&options);
    strings_free(&parts);
    return record;
}
