/* What the worker needs of a processor. Every CUDA and OpenCL call in the core is behind this
 * table. A process drives one CPU and at most one GPU, so the functions take no handle. Those that
 * return false or NULL leave the cause for device_error. */
#ifndef PERFLAB_WORKER_DEVICE_DEVICE_H
#define PERFLAB_WORKER_DEVICE_DEVICE_H

#include "protocol/kernel_list.h"
#include "protocol/request.h"
#include "util/text.h"

#include <jansson.h>
#include <perflab/plugin.h>

#define NO_F64 "the device has no f64"

struct span {
    void *data;
    size_t bytes;
};

static inline bool span_holds(struct span span, const void *address)
{
    return (uintptr_t)address - (uintptr_t)span.data < span.bytes;
}

struct spans {
    struct span *items;
    size_t count;
};

enum timing_mode {
    TIMING_GATED,   /* GPU events, with the work queued in advance so that launches cost nothing */
    TIMING_UNGATED, /* GPU events */
    TIMING_WALL     /* the host's clock, until the whole device is idle; the CPU's only mode */
};

struct timed_work {
    bool (*call)(void *context);
    void *context;
    unsigned repeats;
    enum timing_mode mode;
    bool holds_all_streams; /* behind the gate, for a call that joins a stream which it never forks
                             */
    const struct span *evict; /* taken out of the caches first, if evict_count is not 0 */
    size_t evict_count;
    const struct spans *footprint; /* on the CPU, further memory to take out; or NULL */
    double written_share;          /* of the bytes that the work touches */
    /* Goes between calls, for the functions that make several of their own accord. */
    bool (*restore)(void *context);
    const char *source; /* that a plugin has given for its kernels; or NULL */
};

struct timing {
    double seconds;         /* of all the repeats */
    double clock_hz;        /* just before the work; 0 if unknown */
    double enqueue_seconds; /* that the host spent in the calls, behind a gate; 0 if unknown */
    bool gate_expired;      /* the work waited for the device, so `seconds` is void */
};

/* A profiler slows every later launch of the process, so no time is taken after one is opened. */
enum profiler_kind {
    PROFILER_TIMELINE, /* runs a call, and times its kernels on whatever stream */
    PROFILER_COUNTERS, /* repeats a call until it has every counter */
    PROFILER_LINES,    /* repeats a call, sampled and instrumented, to find its hot lines */
    PROFILER_EXTERNAL, /* makes one call, which is all that an attached program is to see */
    PROFILER_KINDS
};

struct profiler {
    /* Before the case's kernels are loaded. Fails if it is absent or forbidden. May be NULL. */
    bool (*open)(const struct case_request *request);
    bool (*run)(const struct timed_work *work, json_t *reply);
};

struct device {
    uint64_t (*free_bytes)(void);
    /* A GPU's addresses may be added to, but never read through. */
    void *(*allocate)(size_t bytes);
    void (*release)(void *memory, size_t bytes);
    /* These three are ordered with the work, and finish by `wait`. `copy` goes any way. */
    bool (*fill)(void *memory, int byte, size_t bytes);
    bool (*copy)(void *to, const void *from, size_t bytes);
    bool (*wait)(void);
    /* The same bytes give the same sum on every device. */
    bool (*checksum)(const void *memory, size_t bytes, uint64_t *sum);
    bool (*time)(const struct timed_work *work, struct timing *timing);
    const struct profiler *profilers; /* one of each kind; or NULL */
    const struct gpu_extension *gpu;  /* NULL for the CPU */
};

struct module;

enum launch_result {
    LAUNCH_OK,
    LAUNCH_TOO_LARGE, /* needs more threads, registers or shared memory than the chip has */
    LAUNCH_SPILLS,
    LAUNCH_FAILED
};

enum trace_result {
    TRACE_COUNTED,
    TRACE_UNJOINED, /* the call forks to another stream, and does not wait for it */
    TRACE_REFUSED   /* the call does more than enqueue */
};

struct gpu_extension {
    perflab_gpu facts;
    perflab_backend backend;
    bool is_cpu, lacks_f64;
    void *stream;
    double peak_clock_hz;
    char bus_id[32]; /* "" if there is no sensor to look for */
    json_t *(*describe)(void);
    /* Copies run at the speed of the bus only from page-locked host memory. A back end either locks
     * any memory, or has only the second pair and hands out its own. */
    bool (*pin)(void *memory, size_t bytes);
    void (*unpin)(void *memory);
    void *(*allocate_pinned)(size_t bytes);
    void (*release_pinned)(void *memory);
    struct module *(*load)(const void *image);
    void (*unload)(struct module *module);
    /* `linked_name` is the kernel's in the module, which is NULL if the call has its function.
     * Unless `spills_below` is 0, a thread must have fewer bytes of local memory. */
    enum launch_result (*launch_call)(struct module *module, const char *linked_name,
                                      const perflab_kernel_call *call, int spills_below);
    /* Sets what the next kernel will find in its shared memory. */
    bool (*fill_shared_memory)(int byte);

    /* The rest are NULL where the back end has no such thing. */
    bool (*find_handle)(const void *address,
                        void **handle); /* by which its libraries know memory */
    bool (*find_symbol)(struct module *module, const char *linked_name, struct span *found);
    /* The allocation that holds an address, on the GPU or pinned, unless it is the back end's own.
     */
    bool (*find_allocation)(const void *address, struct span *found);
    /* Makes `stream`, and gives, the kind that a variant's flags ask for. */
    void *(*use_stream)(uint32_t variant_flags);
    /* The share of the next few milliseconds that the GPU gives to other processes. */
    double (*lost_share)(void);
    /* Makes a few calls, and tells whether they work outside the stream. `outputs` hold poison. */
    bool (*finds_off_stream_work)(const struct timed_work *work, const struct span *outputs,
                                  size_t output_count, bool *found);
    /* Counts the launches and copies of one call, and runs none of them. Unless they are counted,
     * the plugin is left with an error that it did not cause. The list may stay unknown. */
    enum trace_result (*trace)(const struct timed_work *work, size_t *operations,
                               struct kernel_tally *kernels);
    /* Undoes what earlier variants have asked the cache to keep. */
    void (*forget_cache_hints)(void);
};

const struct device *device_cpu(void);

/* A back end's libraries are opened rather than linked, so that perflab starts where there is none.
 * A macro LIST(X) names the functions of one. LIST(SYMBOL_MEMBER) then declares the first members
 * of a table, and LIST(SYMBOL_NAME) gives the `symbols` for which load_symbols fills them. */
#define SYMBOL_MEMBER(name) __typeof__(name) *(name);
#define SYMBOL_NAME(name) SYMBOL_TEXT(name) " "
#define SYMBOL_TEXT(name) #name
bool load_symbols(void *library, const char *symbols, void *table);

/* For the back ends' `time`. */
bool call_repeatedly(const struct timed_work *work);
bool time_on_host(const struct timed_work *work, bool (*wait)(void), struct timing *timing);

const char *device_error(void);
/* Whether a kernel has faulted, as by an illegal access; the GPU is then lost to this process. */
bool device_faulted(void);
void device_note_fault(void);
/* Sets the cause and returns false. */
bool device_fail(const char *format, ...) PRINTF_LIKE(1);

#endif
