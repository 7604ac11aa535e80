#include "cli/command.h"
#include "results/roof.h"
#include "supervisor/host.h"
#include "supervisor/signals.h"
#include "util/json.h"
#include "util/number_text.h"

#include <stdio.h>

static void print_rate(const char *label, double value, const char *unit)
{
    if (isfinite(value))
        printf("  %-18s %s\n", label, si_text(value, unit).text);
}

static void print_ceiling(const json_t *ceiling)
{
    print_rate("memory, copying", get_number(ceiling, "bytes_per_s"), "B/s");
    print_rate("memory, best mix", get_number(ceiling, "peak_bytes_per_s"), "B/s");
    const json_t *caches = json_object_get(ceiling, "caches");
    for (size_t i = 0; i < json_array_size(caches); i++)
        print_rate(get_text(json_array_get(caches, i), "level"),
                   get_number(json_array_get(caches, i), "bytes_per_s"), "B/s");
    const char *unit = NULL;
    const json_t *rate = NULL;
    json_object_foreach (json_object_get(ceiling, "ops_per_s"), unit, rate) {
        const double value = json_number_value(rate);
        const double ridge = value / get_number(ceiling, "bytes_per_s");
        printf("  %-18s %s", unit,
               si_text(value, text_equal(unit, "sfu") ? "op/s" : "FLOP/s").text);
        if (isfinite(ridge))
            printf(", ridge at %.3g a byte", ridge);
        putchar('\n');
    }
    print_rate("host to GPU", get_number(ceiling, "upload_bytes_per_s"), "B/s");
    print_rate("GPU to host", get_number(ceiling, "download_bytes_per_s"), "B/s");
    print_rate("an empty kernel", get_number(ceiling, "launch_seconds"), "s");
}

static void print_host(const json_t *host)
{
    const json_t *cpu = json_object_get(host, "cpu");
    const json_t *gpu = json_object_get(host, "gpu");
    const long long cores = get_integer(cpu, "cores");
    printf("%s, %s, perflab %s\n\n", get_text(host, "hostname"), get_text(host, "system"),
           get_text(host, "perflab"));
    printf("CPU: %s, %lld usable core%s, %s, %s of memory\n", get_text(cpu, "name"), cores,
           cores == 1 ? "" : "s", get_text(cpu, "simd"),
           si_text(get_number(cpu, "memory_bytes"), "B").text);
    print_ceiling(ceiling_find(host, false, (int)cores));
    if (host_has_gpu(host))
        printf("\nGPU %lld: %s, sm_%lld, %lld multiprocessors, %s of memory\n"
               "  %-18s driver %s, runtime %s\n",
               get_integer(gpu, "index"), get_text(gpu, "name"), get_integer(gpu, "capability"),
               get_integer(gpu, "multiprocessors"),
               si_text(get_number(gpu, "memory_bytes"), "B").text, "CUDA", get_text(gpu, "driver"),
               get_text(gpu, "runtime"));
    else if (*get_text(host, "gpu_problem"))
        printf("\nGPU: none usable: %s\n", get_text(host, "gpu_problem"));
    print_ceiling(ceiling_find(host, true, 0));
    puts("\nLibraries (a run also records those of its plugins):");
    const char *name = NULL;
    const json_t *version = NULL;
    json_object_foreach (json_object_get(host, "libraries"), name, version) {
        printf("  %-18s %s\n", name, json_string_value(version));
    }
}

static enum exit_status machine(const struct arguments *arguments)
{
    struct device_choice device;
    if (!device_choice_read(option_value(arguments, "device"), &device))
        return EXIT_BAD_INPUT;
    signals_exit_at_once();
    json_t *host = host_describe(device, !device.cpu_only);
    if (!host)
        return EXIT_BAD_INPUT;
    if (!option_value(arguments, "no-ceilings")) {
        if (!device.gpu_only)
            host_measure_ceiling(host, (int)get_integer(json_object_get(host, "cpu"), "cores"));
        if (host_has_gpu(host))
            host_measure_ceiling(host, 0);
    }
    if (option_value(arguments, "json")) {
        json_dumpf(host, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
    } else {
        print_host(host);
    }
    json_decref(host);
    return EXIT_FINE;
}

const struct command machine_command = {
    .name = "machine",
    .operands = "",
    .summary = "Show the devices and measure their ceilings",
    .details = "Where there is no usable GPU, it says why.",
    .options =
        (const struct command_option[]){
            DEVICE_OPTION,
            {"json", NULL, "print JSON, as a host in run.json", false},
            {"no-ceilings", NULL, "do not measure", false},
            {0},
        },
    .run = machine,
};
