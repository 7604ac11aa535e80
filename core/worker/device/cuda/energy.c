#include "worker/device/cuda/energy.h"

#include "util/clock.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

/* The counter moves about ten times a second, and power takes a while to level off. */
#define LEAD_IN_SECONDS 0.3
#define WINDOW_SECONDS 1.0
#define LONGEST_STEP_SECONDS 2.0

/* Declared here because toolkits do not always ship nvml.h. Each returns 0 for success. */
static struct {
    int (*start)(void);
    int (*find)(const char *bus_id, void **board);
    int (*read_millijoules)(void *board, unsigned long long *millijoules);
    void *board;
} nvml;

static bool open_sensor(const struct gpu_extension *gpu)
{
    if (!*gpu->bus_id)
        return device_fail("%s gives no sensor", backend_info(gpu->backend)->name);
    if (nvml.board)
        return true;
    if (!load_symbols(
            dlopen("libnvidia-ml.so.1", RTLD_NOW),
            "nvmlInit_v2 nvmlDeviceGetHandleByPciBusId_v2 nvmlDeviceGetTotalEnergyConsumption",
            &nvml))
        return device_fail("NVML is not installed");
    void *board = NULL;
    unsigned long long unused = 0;
    if (nvml.start() != 0 || nvml.find(gpu->bus_id, &board) != 0 ||
        nvml.read_millijoules(board, &unused) != 0)
        return device_fail("NVML has no energy counter for this GPU");
    nvml.board = board;
    return true;
}

struct reading {
    double seconds, joules;
};

/* Read just as the counter steps, since only then is it known what moment it stands for. */
static struct reading next_step(void)
{
    const double deadline = seconds_now() + LONGEST_STEP_SECONDS;
    unsigned long long before = 0;
    unsigned long long now = 0;
    bool fine = nvml.read_millijoules(nvml.board, &before) == 0;
    while (fine && seconds_now() < deadline) {
        fine = nvml.read_millijoules(nvml.board, &now) == 0;
        if (fine && now != before)
            return (struct reading){seconds_now(), 1e-3 * (double)now};
        sleep_seconds(0.0005);
    }
    return (struct reading){NAN, NAN};
}

struct meter {
    double watts;
    atomic_bool done;
};

static void *watch_counter(void *context)
{
    struct meter *meter = context;
    sleep_seconds(LEAD_IN_SECONDS);
    const struct reading first = next_step();
    sleep_seconds(WINDOW_SECONDS);
    const struct reading last = next_step();
    meter->watts = (last.joules - first.joules) / (last.seconds - first.seconds);
    atomic_store(&meter->done, true);
    return NULL;
}

bool energy_of_call(const struct device *device, const struct timed_work *work, double *joules)
{
    *joules = NAN;
    struct meter meter = {.watts = NAN};
    pthread_t watcher = 0;
    if (!open_sensor(device->gpu))
        return true;
    if (pthread_create(&watcher, NULL, watch_counter, &meter) != 0)
        return device_fail("cannot start a thread to read the energy counter");
    const double counted_from = seconds_now() + LEAD_IN_SECONDS;
    double seconds = 0;
    double calls = 0;
    bool fine = true;
    while (fine && !atomic_load(&meter.done)) {
        struct timing timing = {0};
        fine = device->time(work, &timing);
        if (seconds_now() > counted_from) {
            seconds += timing.seconds;
            calls += work->repeats;
        }
    }
    pthread_join(watcher, NULL);
    *joules = meter.watts * seconds / calls;
    if (fine && !isfinite(*joules))
        device_fail("the GPU's energy counter does not advance");
    return fine;
}
