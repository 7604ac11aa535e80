#include "worker/device/cpu/threads.h"

#include "util/clock.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/text.h"
#include "worker/device/cpu/cgroup_limits.h"
#include "worker/device/cpu/core_order.h"
#include "worker/device/cpu/cpu_state.h"

#include <dirent.h>
#include <hwloc.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

static struct {
    hwloc_topology_t topology;
    hwloc_bitmap_t allowed;
    hwloc_bitmap_t library_mask; /* the caller's, as a library with its own pool left it */
    int *cpus;
    int cores, fast_cores, limit;
    int team;
    int handed_over; /* the library's thread count, or 0 */
    bool library_has_threads;
    unsigned denormal_mode; /* that the threads have been given */
} machine;

static void order_processors(void)
{
    const struct core_order order = core_order_of(machine.topology, machine.allowed);
    const double quota = fmax(1, floor(allowed_processors("")));
    machine.cpus = order.cpus;
    machine.limit = (int)fmin((double)order.count, quota);
    machine.cores = (int)fmin((double)order.cores, quota);
    machine.fast_cores = (int)order.fast_cores < machine.cores ? (int)order.fast_cores : 0;
}

/* Runs before anything is pinned, so the mask that it reads is the inherited one. */
static void discover(void)
{
    if (machine.topology)
        return;
    machine.allowed = hwloc_bitmap_alloc();
    machine.library_mask = hwloc_bitmap_alloc();
    if (hwloc_topology_init(&machine.topology) != 0 || hwloc_topology_load(machine.topology) != 0 ||
        hwloc_get_cpubind(machine.topology, machine.allowed, HWLOC_CPUBIND_THREAD) != 0) {
        complain("hwloc cannot read this machine's processors");
        exit(EXIT_FAILURE);
    }
    order_processors();
    machine.team = 1;
}

int threads_all(void)
{
    discover();
    return machine.cores;
}

int threads_fast(void)
{
    discover();
    return machine.fast_cores;
}

int threads_limit(void)
{
    discover();
    return machine.limit;
}

const int *threads_cpus(void)
{
    discover();
    return machine.cpus;
}

int threads_team(void)
{
    discover();
    return machine.team;
}

static hwloc_bitmap_t mask_of(int first, int count)
{
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    for (int i = first; i < first + count && i < machine.limit; i++)
        hwloc_bitmap_set(mask, (unsigned)machine.cpus[i]);
    return mask;
}

void threads_pin_caller(int number)
{
    hwloc_bitmap_t mask = mask_of(number, 1);
    hwloc_set_cpubind(machine.topology, mask, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(mask);
}

/* A mode that a kernel has set for itself is left alone, and is warned of. */
static void enter_mode(unsigned mode)
{
    if (mode || machine.denormal_mode)
        set_denormal_mode(mode);
    clear_upper_vector_halves();
}

void threads_use(int count)
{
    threads_use_in_mode(count, 0);
}

void threads_use_in_mode(int count, unsigned mode)
{
    discover();
    if (machine.library_has_threads)
        hwloc_get_cpubind(machine.topology, machine.library_mask, HWLOC_CPUBIND_THREAD);
    machine.library_has_threads = false;
    machine.team = count;
    omp_set_dynamic(0);
    omp_set_num_threads(count);
#pragma omp parallel
    {
        threads_pin_caller(omp_get_thread_num());
        enter_mode(mode);
    }
    machine.denormal_mode = mode;
}

void threads_hand_over_again(unsigned mode)
{
    enter_mode(mode);
    machine.denormal_mode = mode;
    omp_pause_resource_all(omp_pause_soft);
    omp_set_num_threads(machine.handed_over);
    hwloc_set_cpubind(machine.topology, machine.library_mask, HWLOC_CPUBIND_THREAD);
    machine.library_has_threads = true;
    machine.team = 1;
}

void threads_hand_over(int count, unsigned mode)
{
    discover();
    hwloc_bitmap_free(machine.library_mask);
    machine.library_mask = mask_of(0, count);
    machine.handed_over = count;
    threads_hand_over_again(mode);
    hwloc_set_cpubind(machine.topology, machine.library_mask, HWLOC_CPUBIND_PROCESS);
}

void threads_unpin_caller(void)
{
    discover();
    hwloc_set_cpubind(machine.topology, machine.allowed, HWLOC_CPUBIND_THREAD);
}

void threads_expect_other_openmp(void)
{
    /* The core pins the threads, and waits for idle ones to sleep before it times anything. */
    setenv("KMP_AFFINITY", "disabled", 1);
    setenv("KMP_BLOCKTIME", "10", 0);
    threads_unpin_caller();
}

/* The processor time of other threads is accounted only at scheduler ticks, so ask for states. */
static int running_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int running = 0;
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        char *path = format_text("/proc/self/task/%s/stat", task->d_name);
        char *status = task->d_name[0] == '.' ? NULL : read_file(path, 4096, NULL);
        const char *name_end = status ? strrchr(status, ')') : NULL;
        running += name_end && starts_with(name_end, ") R");
        free(status);
        free(path);
    }
    if (tasks)
        closedir(tasks);
    return running;
}

bool threads_settle(void)
{
    for (const double deadline = seconds_now() + 0.3; running_threads() > 1; sleep_seconds(0.001))
        if (seconds_now() > deadline)
            return false;
    return true;
}

uint64_t threads_cache_bytes(int level, int count)
{
    static const hwloc_obj_type_t types[CACHE_LEVELS] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE,
                                                         HWLOC_OBJ_L3CACHE};
    if (level < 1 || level > CACHE_LEVELS)
        return 0;
    discover();
    hwloc_bitmap_t mask = mask_of(0, count);
    uint64_t bytes = 0;
    for (hwloc_obj_t cache = NULL;
         (cache = hwloc_get_next_obj_by_type(machine.topology, types[level - 1], cache));)
        if (hwloc_bitmap_intersects(cache->cpuset, mask))
            bytes += cache->attr->cache.size;
    hwloc_bitmap_free(mask);
    return bytes;
}

const char *simd_name(perflab_simd simd)
{
    return simd == PERFLAB_AVX512 ? "avx512" : simd == PERFLAB_AVX2 ? "avx2" : "portable";
}

perflab_simd threads_simd(void)
{
    perflab_simd widest = PERFLAB_PORTABLE;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        widest = PERFLAB_AVX2;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        widest = PERFLAB_AVX512;
#endif
    for (perflab_simd simd = PERFLAB_PORTABLE; simd < widest; simd++)
        if (text_equal(getenv("PERFLAB_SIMD"), simd_name(simd)))
            return simd;
    return widest;
}
