#include "report/machine_section.h"

#include "protocol/backends.h"
#include "report/html.h"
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

static void write_ceiling(FILE *to, const struct ceiling *ceiling, const char *gpu_noun,
                          struct strbuf *value)
{
    add_rate(value, "memory", ceiling->bytes_per_s, "B/s");
    if (ceiling->peak_bytes_per_s > ceiling->bytes_per_s)
        strbuf_format(value, " in a copy and %s in the best mix of reads and writes",
                      si_text(ceiling->peak_bytes_per_s, "B/s").text);
    for (size_t i = 0; i < ceiling->cache_count; i++)
        add_rate(value, ceiling->caches[i].name, ceiling->caches[i].per_second, "B/s");
    for (size_t i = 0; i < ceiling->unit_count; i++)
        add_rate(value, ceiling->units[i].name, ceiling->units[i].per_second,
                 unit_rate_name(ceiling->units[i].name));
    add_rate(value, "upload", ceiling->upload_bytes_per_s, "B/s");
    add_rate(value, "download", ceiling->download_bytes_per_s, "B/s");
    if (ceiling->launch_seconds > 0)
        add_text(value, "an empty kernel", seconds_text(ceiling->launch_seconds).text);
    struct strbuf name = {0};
    strbuf_format(&name, "%s ceilings", ceiling->gpu ? gpu_noun : "CPU");
    add_count(&name, ceiling->threads, "thread");
    write_fact(to, strbuf_text(&name), value);
    strbuf_free(&name);
}

static void write_hardware(FILE *to, const struct host *host, struct strbuf *value)
{
    add_text(value, "", host->cpu.name);
    add_count(value, host->cpu.cores, "core");
    if (host->cpu.fast_cores)
        strbuf_format(value, " (%d of the fastest kind)", host->cpu.fast_cores);
    add_text(value, "", host->cpu.simd);
    add_rate(value, "memory", host->cpu.memory_bytes, "B");
    write_fact(to, "CPU", value);

    add_text(value, "", host->gpu.name);
    if (host->gpu.capability) {
        strbuf_separate(value, ", ");
        strbuf_format(value, "compute capability %d.%d", host->gpu.capability / 10,
                      host->gpu.capability % 10);
    }
    add_count(value, host->gpu.multiprocessors, backend_info(host->gpu.backend)->core_noun);
    add_rate(value, "memory", host->gpu.memory_bytes, "B");
    add_text(value, "driver", host->gpu.driver);
    add_text(value, "runtime", host->gpu.runtime);
    add_text(value, "none:", host->gpu_problem);
    write_fact(to, host->gpu.noun, value);

    for (size_t i = 0; i < host->ceiling_count; i++)
        write_ceiling(to, &host->ceilings[i], host->gpu.noun, value);
}

static void write_software(FILE *to, const struct host *host, struct strbuf *value)
{
    add_text(value, "tag", host->tag);
    add_text(value, "commit", host->commit);
    add_text(value, "imported from", host->imported);
    write_fact(to, "Version", value);
    add_text(value, "perflab", host->perflab);
    for (size_t i = 0; i < host->libraries.count; i++)
        add_text(value, host->libraries.items[i].name, host->libraries.items[i].text);
    write_fact(to, "Software", value);

    for (size_t i = 0; i < host->plugins.count; i++)
        add_text(value, host->plugins.items[i].name, host->plugins.items[i].hash);
    write_fact(to, "Workloads", value);
}

void write_machines(FILE *to, const struct results *results)
{

    struct strbuf value = {0};
    for (size_t i = 0; i < results->run.host_count; i++) {
        const struct host *host = results->run.hosts[i];
        fputs("<dl>\n", to);
        add_text(&value, "", host->hostname);
        add_text(&value, "", host->system);
        add_text(&value, "started", host->started);
        write_fact(to, "Host", &value);
        write_hardware(to, host, &value);
        write_software(to, host, &value);
        fputs("</dl>\n", to);
    }
    strbuf_free(&value);
}
