#include "report/machine_section.h"

#include "report/html.h"
#include "util/json.h"
#include "util/number_text.h"
#include "util/strbuf.h"

static void write_fact(FILE *to, const char *name, struct strbuf *value)
{
    if (*strbuf_text(value)) {
        html_element(to, "dt", name);
        html_element(to, "dd", strbuf_text(value));
    }
    strbuf_clear(value);
}

static void add_text(struct strbuf *value, const char *lead, const char *text)
{
    if (!*text)
        return;
    strbuf_separate(value, ", ");
    strbuf_format(value, "%s%s%s", lead, *lead ? " " : "", text);
}

static void add_rate(struct strbuf *value, const char *lead, double rate, const char *unit)
{
    if (rate > 0)
        add_text(value, lead, si_text(rate, unit).text);
}

static void add_count(struct strbuf *value, double count, const char *what)
{
    if (count > 0) {
        strbuf_separate(value, ", ");
        strbuf_format(value, "%.0f %s%s", count, what, plural(count));
    }
}

static void write_ceiling(FILE *to, const json_t *ceiling, struct strbuf *value)
{
    add_rate(value, "memory", get_number(ceiling, "bytes_per_s"), "B/s");
    const json_t *caches = json_object_get(ceiling, "caches");
    for (size_t i = 0; i < json_array_size(caches); i++)
        add_rate(value, get_text(json_array_get(caches, i), "level"),
                 get_number(json_array_get(caches, i), "bytes_per_s"), "B/s");
    json_t *rates = json_object_get(ceiling, "ops_per_s");
    for (void *at = json_object_iter(rates); at; at = json_object_iter_next(rates, at)) {
        const char *unit = json_object_iter_key(at);
        add_rate(value, unit, get_number(rates, unit), text_equal(unit, "sfu") ? "op/s" : "FLOP/s");
    }
    add_rate(value, "upload", get_number(ceiling, "upload_bytes_per_s"), "B/s");
    add_rate(value, "download", get_number(ceiling, "download_bytes_per_s"), "B/s");
    if (get_number(ceiling, "launch_seconds") > 0)
        add_text(value, "an empty kernel",
                 seconds_text(get_number(ceiling, "launch_seconds")).text);
    struct strbuf name = {0};
    strbuf_add(&name,
               text_equal(get_text(ceiling, "device"), "gpu") ? "GPU ceilings" : "CPU ceilings");
    add_count(&name, get_number(ceiling, "threads"), "thread");
    write_fact(to, strbuf_text(&name), value);
    strbuf_free(&name);
}

static void write_hardware(FILE *to, const json_t *host, struct strbuf *value)
{
    const json_t *cpu = json_object_get(host, "cpu"), *gpu = json_object_get(host, "gpu");
    add_text(value, "", get_text(cpu, "name"));
    add_count(value, get_number(cpu, "cores"), "core");
    add_text(value, "", get_text(cpu, "simd"));
    add_rate(value, "memory", get_number(cpu, "memory_bytes"), "B");
    write_fact(to, "CPU", value);

    add_text(value, "", get_text(gpu, "name"));
    add_text(value, "capability", get_text(gpu, "capability"));
    add_count(value, get_number(gpu, "multiprocessors"), "multiprocessor");
    add_rate(value, "memory", get_number(gpu, "memory_bytes"), "B");
    add_text(value, "driver", get_text(gpu, "driver"));
    add_text(value, "runtime", get_text(gpu, "runtime"));
    add_text(value, "none:", get_text(host, "gpu_problem"));
    write_fact(to, "GPU", value);

    const json_t *ceilings = json_object_get(host, "ceilings");
    for (size_t i = 0; i < json_array_size(ceilings); i++)
        write_ceiling(to, json_array_get(ceilings, i), value);
}

static void write_software(FILE *to, const json_t *host, struct strbuf *value)
{
    add_text(value, "perflab", get_text(host, "perflab"));
    json_t *libraries = json_object_get(host, "libraries");
    for (void *at = json_object_iter(libraries); at; at = json_object_iter_next(libraries, at))
        add_text(value, json_object_iter_key(at), get_text(libraries, json_object_iter_key(at)));
    write_fact(to, "Software", value);

    json_t *plugins = json_object_get(host, "plugins");
    for (void *at = json_object_iter(plugins); at; at = json_object_iter_next(plugins, at))
        add_text(value, json_object_iter_key(at), get_text(json_object_iter_value(at), "hash"));
    write_fact(to, "Plugins", value);
}

void write_machines(FILE *to, const struct results *results)
{
    const json_t *hosts = json_object_get(results->run, "hosts");
    struct strbuf value = {0};
    for (size_t i = 0; i < json_array_size(hosts); i++) {
        const json_t *host = json_array_get(hosts, i);
        fputs("<dl>\n", to);
        add_text(&value, "", get_text(host, "hostname"));
        add_text(&value, "", get_text(host, "system"));
        add_text(&value, "started", get_text(host, "started"));
        write_fact(to, "Host", &value);
        write_hardware(to, host, &value);
        write_software(to, host, &value);
        fputs("</dl>\n", to);
    }
    strbuf_free(&value);
}
