/* `machine`: the devices here, and their ceilings. */
#include "cli/command.h"
#include "supervisor/machine.h"
#include "supervisor/signals.h"
#include "util/json.h"
#include "util/number_text.h"

#include <stdio.h>

static void print_rate(const char *label, double value, const char *unit)
{
    if (isfinite(value))
        printf("  %-18s %s\n", label, si_text(value, unit).text);
}

static void print_ceiling(const struct host *host, bool gpu)
{
    const struct ceiling *ceiling = host_ceiling(host, gpu, host->cpu.cores);
    const bool is_gpu = host->gpu.is_true_gpu;
    print_rate("memory, copying", ceiling->bytes_per_s, "B/s");
    print_rate("memory, best mix", ceiling->peak_bytes_per_s, "B/s");
    for (size_t i = 0; i < ceiling->cache_count; i++)
        print_rate(ceiling->caches[i].name, ceiling->caches[i].per_second, "B/s");
    for (size_t i = 0; i < ceiling->unit_count; i++) {
        const struct rate *unit = &ceiling->units[i];
        const double ridge = unit->per_second / ceiling->bytes_per_s;
        printf("  %-18s %s", unit->name,
               si_text(unit->per_second, unit_rate_name(unit->name)).text);
        if (isfinite(ridge))
            printf(", ridge at %.3g a byte", ridge);
        putchar('\n');
    }
    print_rate(is_gpu ? "host to GPU" : "host to device", ceiling->upload_bytes_per_s, "B/s");
    print_rate(is_gpu ? "GPU to host" : "device to host", ceiling->download_bytes_per_s, "B/s");
    print_rate("an empty kernel", ceiling->launch_seconds, "s");
}

static void print_host(const struct host *host)
{
    const int cores = host->cpu.cores;
    printf("%s, %s, perflab %s\n\n", host->hostname, host->system, host->perflab);
    printf("CPU: %s, %d usable core%s, %s, %s of memory\n", host->cpu.name, cores,
           cores == 1 ? "" : "s", host->cpu.simd, si_text(host->cpu.memory_bytes, "B").text);
    print_ceiling(host, false);
    if (host->has_gpu && host->gpu.backend == PERFLAB_OPENCL)
        printf("\n%s (opencl:%d): %s, %d compute units, %s of memory\n  %-18s %s, driver %s\n",
               host->gpu.noun, host->gpu.index, host->gpu.name, host->gpu.multiprocessors,
               si_text(host->gpu.memory_bytes, "B").text, "OpenCL", host->gpu.runtime,
               host->gpu.driver);
    else if (host->has_gpu)
        printf("\nGPU %d: %s, sm_%d, %d multiprocessors, %s of memory\n"
               "  %-18s driver %s, runtime %s\n",
               host->gpu.index, host->gpu.name, host->gpu.capability, host->gpu.multiprocessors,
               si_text(host->gpu.memory_bytes, "B").text, "CUDA", host->gpu.driver,
               host->gpu.runtime);
    else if (*host->gpu_problem)
        printf("\nGPU: none usable: %s\n", host->gpu_problem);
    print_ceiling(host, true);
    if (host->opencl_device_count)
        puts("\nOpenCL devices, for --device:");
    for (size_t i = 0; i < host->opencl_device_count; i++) {
        const struct opencl_device *device = &host->opencl_devices[i];
        printf("  opencl:%-11zu %s (%s; %s)%s%s\n", i, device->name, device->type, device->platform,
               *device->problem ? ", which " : "", device->problem);
    }
    puts("\nLibraries (a run also records those of its plugins):");
    for (size_t i = 0; i < host->libraries.count; i++)
        printf("  %-18s %s\n", host->libraries.items[i].name, host->libraries.items[i].text);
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
