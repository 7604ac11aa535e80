/* `machine`: the devices here, and their ceilings. */
#include "cli/command.h"
#include "cli/paragraph.h"
#include "supervisor/machine.h"
#include "supervisor/signals.h"
#include "util/json.h"
#include "util/number_text.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    VALUE_COLUMN = 21
};

static void print_rate(const char *label, double value, const char *unit)
{
    if (isfinite(value))
        print_item(stdout, 2, label, VALUE_COLUMN, "%s", si_text(value, unit).text);
}

static void print_ceiling(const struct host *host, bool gpu)
{
    const struct ceiling *ceiling = host_ceiling(host, gpu, host->cpu.cores);
    const bool is_gpu = host->gpu.is_true_gpu;
    print_rate("memory (copy)", ceiling->bytes_per_s, "B/s");
    print_rate("memory (peak)", ceiling->peak_bytes_per_s, "B/s");
    for (size_t i = 0; i < ceiling->cache_count; i++)
        print_rate(ceiling->caches[i].name, ceiling->caches[i].per_second, "B/s");
    for (size_t i = 0; i < ceiling->unit_count; i++) {
        const struct rate *unit = &ceiling->units[i];
        const double ridge = unit->per_second / ceiling->bytes_per_s;
        const char *rate_name = unit_rate_name(unit->name);
        if (isfinite(ridge))
            print_item(stdout, 2, unit->name, VALUE_COLUMN,
                       "%s, ridge point at %.3g operations per byte",
                       si_text(unit->per_second, rate_name).text, ridge);
        else
            print_rate(unit->name, unit->per_second, rate_name);
    }
    print_rate(is_gpu ? "host to GPU" : "host to device", ceiling->upload_bytes_per_s, "B/s");
    print_rate(is_gpu ? "GPU to host" : "device to host", ceiling->download_bytes_per_s, "B/s");
    print_rate("empty kernel", ceiling->launch_seconds, "s");
}

static void print_gpu(const struct host *host)
{
    const struct short_text memory = si_text(host->gpu.memory_bytes, "B");
    if (!host->has_gpu) {
        print_item(stdout, 0, "GPU:", 5, "none usable: %s", host->gpu_problem);
    } else if (host->gpu.backend == PERFLAB_OPENCL) {
        print_paragraph(stdout, 0, "%s (opencl:%d): %s, %d compute units, %s of memory",
                        host->gpu.noun, host->gpu.index, host->gpu.name, host->gpu.multiprocessors,
                        memory.text);
        print_item(stdout, 2, "OpenCL", VALUE_COLUMN, "%s, driver %s", host->gpu.runtime,
                   host->gpu.driver);
    } else {
        print_paragraph(stdout, 0, "GPU %d: %s, sm_%d, %d multiprocessors, %s of memory",
                        host->gpu.index, host->gpu.name, host->gpu.capability,
                        host->gpu.multiprocessors, memory.text);
        print_item(stdout, 2, "CUDA", VALUE_COLUMN, "driver %s, runtime %s", host->gpu.driver,
                   host->gpu.runtime);
    }
    print_ceiling(host, true);
}

static void print_host(const struct host *host)
{
    const int cores = host->cpu.cores;
    print_paragraph(stdout, 0, "%s, %s, perflab %s", host->hostname, host->system, host->perflab);
    putchar('\n');
    print_item(stdout, 0, "CPU:", 5, "%s, %d usable core%s, %s, %s of memory", host->cpu.name,
               cores, cores == 1 ? "" : "s", host->cpu.simd,
               si_text(host->cpu.memory_bytes, "B").text);
    print_ceiling(host, false);
    if (host->has_gpu || *host->gpu_problem) {
        putchar('\n');
        print_gpu(host);
    }
    if (host->opencl_device_count)
        puts("\nOpenCL devices, for --device:");
    for (size_t i = 0; i < host->opencl_device_count; i++) {
        const struct opencl_device *device = &host->opencl_devices[i];
        char *label = format_text("opencl:%zu", i);
        print_item(stdout, 2, label, VALUE_COLUMN, "%s (%s; %s)%s%s", device->name, device->type,
                   device->platform, *device->problem ? ", which " : "", device->problem);
        free(label);
    }
    puts("\nLibraries:");
    for (size_t i = 0; i < host->libraries.count; i++)
        print_item(stdout, 2, host->libraries.items[i].name, VALUE_COLUMN, "%s",
                   host->libraries.items[i].text);
}

static enum exit_status machine(const struct arguments *arguments)
{
    struct device_choice device;
    if (!device_choice_read(option_value(arguments, "device"), &device))
        return EXIT_BAD_INPUT;
    signals_exit_at_once();
    struct host *host = host_describe(device, device.cpu_only ? 0 : EITHER_BACKEND);
    if (!host)
        return EXIT_BAD_INPUT;
    if (!device.cpu_only)
        host_list_opencl_devices(host);
    if (!option_value(arguments, "no-ceilings")) {
        if (!device.gpu_only)
            host_measure_ceiling(host, host->cpu.cores, NULL);
        if (host->has_gpu)
            host_measure_ceiling(host, 0, NULL);
    }
    if (option_value(arguments, "json")) {
        json_dumpf(host->json, stdout, JSON_INDENT(2) | JSON_USUAL_PRECISION);
        putchar('\n');
    } else {
        print_host(host);
    }
    host_free(host);
    return EXIT_FINE;
}

const struct command machine_command = {
    .name = "machine",
    .operands = "",
    .summary = "Show the devices and measure their ceilings",
    .details = "Measures memory bandwidth and peak arithmetic rates. The ridge point is the "
               "arithmetic intensity above which a kernel is compute-bound. If no GPU is usable, "
               "the output says why.",
    .options =
        (const struct command_option[]){
            DEVICE_OPTION,
            {"json", NULL, "print JSON, in the form of a host in run.json", false},
            {"no-ceilings", NULL, "only describe the devices", false},
            {0},
        },
    .run = machine,
};
