/* The perflab plugin interface, version 1. SPDX-License-Identifier: MIT
 *
 * A plugin includes this header, links nothing of perflab, and exports one constant:
 *
 *     PERFLAB_PLUGIN = {PERFLAB_PLUGIN_HEADER, .name = "saxpy", ...};
 *
 * The core calls it from one thread, in this order:
 *
 *     setup                                    once a problem (a set of parameter values)
 *         prepare                              once a variant, thread count and tuning
 *             run_cpu or run_gpu, and verify   many times
 *         release
 *     teardown
 *
 * Between two calls the core may give other values to any input that is not resident. It judges a
 * variant only on the values that setup made, and on those first, so verify may keep its reference.
 *
 * Structs grow only at their end and zero always means "as before", so a plugin binary keeps
 * loading in every later release. Every pointer that the core hands out stays the core's.
 */
#ifndef PERFLAB_PLUGIN_H
#define PERFLAB_PLUGIN_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PERFLAB_ABI_VERSION 1

typedef enum perflab_status {
    PERFLAB_OK = 0,
    PERFLAB_DECLINED = 1, /* the case is `skipped`: return perflab_decline(c, why) */
    PERFLAB_FAILED = 2    /* the case is an `error`: return perflab_fail(c, why) */
} perflab_status;

/* ---- Parameters ---------------------------------------------------------------------------- */

typedef enum perflab_param_type {
    PERFLAB_INT = 1,
    PERFLAB_REAL = 2,
    PERFLAB_CHOICE = 3,
    PERFLAB_PATH = 4 /* a file to read; absolute by the time the plugin sees it, "" if unset */
} perflab_param_type;

enum {
    PERFLAB_TUNABLE = 1, /* changes speed, never the answer; not readable in setup */
    /* Of a tunable with the choice "best": a run then tries the others, and takes the fastest that
     * is not declined. Other commands leave "best" as it is, so it must work too. */
    PERFLAB_HAS_BEST = 2,
    /* Of integer tunables that belong together: if an experiment sets, tunes or tests none of them,
     * each is 0, and the variant chooses. Otherwise the rest have their defaults. */
    PERFLAB_AUTOMATIC = 4
};

typedef struct perflab_param {
    const char *name; /* a lower-case C identifier */
    perflab_param_type type;
    const char *default_value; /* as an INI file would spell it, or another parameter's name; */
                               /* NULL for a path that may stay unset */
    const char *help;
    /* Inclusive. Both 0 means no limit; max = 0 with min > 0, or INFINITY, no upper one. */
    double min, max;
    const char *choices;      /* PERFLAB_CHOICE: "f32, f64" */
    uint32_t flags;           /* PERFLAB_TUNABLE and those after it */
    const char *check_values; /* small, awkward values for `perflab check`: "1, 7, 1009" */
} perflab_param;

/* ---- Variants ------------------------------------------------------------------------------ */

enum {
    PERFLAB_ARCH_SPECIFIC = 1 /* compile for sm_90a and its like, where the chip has one */
};

struct perflab_case;

/* What a GPU variant is written for. A run uses one, and skips the other's variants. */
typedef enum perflab_backend {
    PERFLAB_CUDA = 0,
    PERFLAB_OPENCL = 1
} perflab_backend;

/* A variant's GPU kernels: `image` or `source`. For PERFLAB_OPENCL, `source` is OpenCL C and the
 * driver takes the place of NVRTC. */
typedef struct perflab_module {
    const void *image;   /* a fatbin */
    const char *source;  /* CUDA source, which the core compiles with NVRTC and caches */
    const char *defines; /* parameters that `source` sees: "block" becomes -DPARAM_BLOCK=256 */
    const char *options; /* further NVRTC options, separated by spaces */
    uint32_t flags;      /* PERFLAB_ARCH_SPECIFIC */
    /* The kernels and variables of `source` that are not extern "C", between semicolons:
     * "gemm<float, PARAM_TILE>; filters::weights". The same text then names each. */
    const char *names;
    /* Optional. Writes source for one case, to go before `source`, into perflab_keep's memory. It
     * may be called without setup, and c->gpu is NULL when CUDA kernels are compiled ahead. */
    const char *(*prelude)(struct perflab_case *c, int capability);
} perflab_module;

enum {
    PERFLAB_SERIAL = 1,      /* a CPU variant that runs on one thread whatever `threads` says */
    PERFLAB_OWN_THREADS = 2, /* a CPU variant with a pool other than OpenMP's, as BLAS has */
    /* For GPU code that uses CUDA's default stream: c->stream is then that stream itself, or one
     * that takes turns with it. */
    PERFLAB_DEFAULT_STREAM = 4,
    PERFLAB_BLOCKING_STREAM = 8
};

typedef struct perflab_variant {
    const char *name; /* "cpu/NAME" or "gpu/NAME" */
    const char *help;
    const char *uses; /* "block, shared". A parameter that no variant names is used by all. */
    uint32_t flags;   /* PERFLAB_SERIAL and those after it */
    const perflab_module *module;
    const char *library;     /* variants that name the same library warm each other's first call */
    const char *unavailable; /* why this build cannot run it; its cases are then `skipped` */
    const void *data;        /* the plugin's own, such as a table of functions */
    perflab_backend backend; /* of a GPU variant */
} perflab_variant;

/* ---- Buffers ------------------------------------------------------------------------------- */

typedef enum perflab_type {
    PERFLAB_F32 = 1,
    PERFLAB_F64 = 2,
    PERFLAB_I32 = 3,
    PERFLAB_I64 = 4,
    PERFLAB_U8 = 5,
    PERFLAB_U16 = 6,
    PERFLAB_U32 = 7,
    PERFLAB_U64 = 8,
    PERFLAB_F16 = 9,
    PERFLAB_BF16 = 10,
    PERFLAB_I8 = 11,
    PERFLAB_I16 = 12,
    PERFLAB_E4M3 = 13, /* the 8-bit floating types of the OCP standard */
    PERFLAB_E5M2 = 14,
    PERFLAB_BOOL = 15, /* a byte that is 0 or 1 */
    /* For perflab_declare, which counts complex numbers. The buffer that it gives holds their
     * parts: it has twice that count, the type PERFLAB_F32 or PERFLAB_F64, and PERFLAB_COMPLEX. */
    PERFLAB_C64 = 16,
    PERFLAB_C128 = 17
} perflab_type;

/* A buffer has exactly one role, or-ed with any of the flags after them. */
enum {
    PERFLAB_INPUT = 1,     /* filled by setup; a run that changes it is `wrong` */
    PERFLAB_OUTPUT = 2,    /* poisoned before a verified run, which must write every element */
    PERFLAB_IN_OUT = 3,    /* filled by setup, and restored before every call */
    PERFLAB_SCRATCH = 4,   /* never transferred or checked; zero on the host at first */
    PERFLAB_GENERATED = 5, /* an output that verify sees but no timed transfer includes */
    PERFLAB_ZEROED = 6,    /* an output that is zeroed before every call, off the clock */
    PERFLAB_ROLE_MASK = 15,

    PERFLAB_RESIDENT = 16,       /* stays on the GPU: left out of timed transfers */
    PERFLAB_PARTLY_WRITTEN = 32, /* an output that may keep its poison in places, as in a halo */
    PERFLAB_HOST_ONLY = 64,      /* has no GPU mirror; with PERFLAB_SCRATCH, holds a reference */
    PERFLAB_MAY_BE_NAN = 128,    /* an output in which a NaN can be the right answer */
    PERFLAB_COMPLEX = 256,       /* f32 or f64 in pairs: a real part, then an imaginary one */
    PERFLAB_COLUMN_MAJOR = 512   /* the first size of its shape runs fastest */
};

/* Both copies are aligned to 256 bytes and fenced by guard zones. */
typedef struct perflab_buffer {
    void *host;          /* valid from perflab_allocate to teardown */
    void *device;        /* valid from prepare to release of a GPU variant */
    const void *initial; /* PERFLAB_IN_OUT, in verify: what setup left in `host` */
    uint64_t count;      /* of elements */
    uint64_t bytes;
    perflab_type type;
} perflab_buffer;

/* ---- Verification -------------------------------------------------------------------------- */

typedef enum perflab_coverage {
    PERFLAB_FULL = 1,     /* every element is compared with a reference */
    PERFLAB_IDENTITY = 2, /* every element takes part in an identity */
    PERFLAB_SAMPLED = 3   /* some elements are compared */
} perflab_coverage;

/* The case is `ok` if error <= tolerance. A NaN, or an error left unset, is `wrong`. */
typedef struct perflab_verdict {
    double error;
    double tolerance;
    perflab_coverage coverage;
} perflab_verdict;

/* Ways to measure `out` against `ref`. Equal infinities agree. A NaN in either gives NaN, except
 * that in a PERFLAB_PARTLY_WRITTEN buffer a NaN in `ref` marks an element to pass over, and in a
 * PERFLAB_MAY_BE_NAN buffer two NaNs agree. In a PERFLAB_COMPLEX buffer, | | is the modulus. */
typedef enum perflab_norm {
    PERFLAB_MAX_ABS = 1,     /* max |out - ref| */
    PERFLAB_MAX_REL = 2,     /* max |out - ref| / |ref| */
    PERFLAB_MAX_OVER_RMS = 3 /* max |out - ref| / rms(ref) */
} perflab_norm;

/* ---- A case -------------------------------------------------------------------------------- */

typedef enum perflab_simd {
    PERFLAB_PORTABLE = 0,
    PERFLAB_AVX2 = 1,  /* with FMA */
    PERFLAB_AVX512 = 2 /* F, DQ, BW and VL */
} perflab_simd;

typedef struct perflab_gpu {
    const char *name;
    int capability; /* 90 for compute capability 9.0 */
    int multiprocessors;
    uint64_t cache_bytes;      /* L2 */
    uint64_t max_shared_bytes; /* for one block; perflab_launch raises the limit by itself */
    /* With OpenCL the capability is 0, and the cache's size an upper estimate. This is then the
     * vector that the device prefers: 4 on most GPUs, and a SIMD register on a CPU. */
    uint32_t vector_bytes;
} perflab_gpu;

/* A dimension left at 0 in y or z counts as 1. This struct will not grow. */
typedef struct perflab_grid {
    uint64_t blocks[3];
    uint32_t threads[3];
    uint32_t shared_bytes;
} perflab_grid;

enum {
    PERFLAB_COOPERATIVE = 1, /* all blocks run at once, and may wait for each other */
    /* CUDA's programmatic dependent launch, for capability 9.0 and later: the kernel may start
     * before the last one ends, and must run `griddepcontrol.wait` before it uses global memory. */
    PERFLAB_DEPENDENT = 2
};

/* A launch with ordinary arguments. An OpenCL kernel's are numbers; addresses on the device, such
 * as perflab_data gives; and for each __local pointer, its bytes as a uint32_t. */
typedef struct perflab_kernel_call {
    const char *kernel;
    perflab_grid grid;
    void *const *arguments; /* the address of each, which has its parameter's very type */
    uint32_t argument_count;
    uint32_t cluster[3]; /* blocks in a cluster; all 0 for none */
    uint32_t flags;      /* PERFLAB_COOPERATIVE, PERFLAB_DEPENDENT */
    void *function;      /* optional: its CUfunction, if it is not in the variant's module */
} perflab_kernel_call;

typedef struct perflab_case {
    const struct perflab_services *core; /* reached through the functions below */
    uint64_t seed;
    perflab_simd simd; /* the widest set to use; the PERFLAB_SIMD variable lowers it */

    /* Set by the core from prepare to release. */
    const perflab_variant *variant;
    int threads;            /* CPU: OpenMP is already set to this many, each pinned */
    const int *cpus;        /* CPU: the processor of each thread, for PERFLAB_OWN_THREADS */
    const perflab_gpu *gpu; /* NULL in a CPU variant */
    void *stream;           /* GPU: the cudaStream_t or cl_command_queue for all work */

    /* The plugin's own state, best taken from perflab_keep. */
    void *problem;  /* set in setup */
    void *prepared; /* set in prepare */

    /* The work of one call, declared by setup. What prepare changes holds for that variant. */
    double flops;        /* nominal, so that variants compare; 0 if flops mean nothing here */
    double bytes;        /* the least that must move: each input read, each output written */
    double items;        /* elements, transforms, terms */
    const char *unit;    /* whose roof applies: "f32", "f64", "f64_tensor", "tf32", "bf16", */
                         /* "f16", "sfu" or "i32"; by default it follows the buffers' types */
    double executed_ops; /* what that unit really does; by default `flops` */
    int warm_start;      /* set it in prepare if a cache of the plugin's own saved time */
    int uses_openmp;     /* PERFLAB_OWN_THREADS: set it in prepare if the library does after all */
} perflab_case;

typedef struct perflab_services {
    uint32_t size; /* of this struct; look before calling what a later release adds */
    int64_t (*integer)(perflab_case *c, const char *param);
    double (*real)(perflab_case *c, const char *param);
    const char *(*text)(perflab_case *c, const char *param);
    perflab_buffer *(*declare)(perflab_case *c, const char *name, perflab_type type, uint64_t count,
                               uint32_t role);
    perflab_status (*allocate)(perflab_case *c);
    perflab_status (*scratch)(perflab_case *c, uint64_t bytes, void **memory);
    void *(*keep)(perflab_case *c, size_t bytes);
    void (*fill)(perflab_case *c, perflab_buffer *buffer, double low, double high);
    double (*random)(const perflab_case *c, uint32_t sequence, uint64_t index);
    double (*error)(const perflab_buffer *out, const double *ref, perflab_norm norm);
    perflab_status (*launch)(perflab_case *c, const char *kernel, const perflab_grid *grid,
                             const void *arguments);
    void (*derive)(perflab_case *c, const char *name, double value);
    void (*library)(perflab_case *c, const char *name, const char *version);
    const char *(*cache_file)(perflab_case *c, const char *name);
    perflab_status (*decline)(perflab_case *c, const char *format, ...)
        __attribute__((format(printf, 2, 3)));
    perflab_status (*fail)(perflab_case *c, const char *format, ...)
        __attribute__((format(printf, 2, 3)));
    void (*warn)(perflab_case *c, const char *format, ...) __attribute__((format(printf, 2, 3)));
    void (*log)(perflab_case *c, const char *format, ...) __attribute__((format(printf, 2, 3)));
    void (*note_worst)(const perflab_buffer *out, uint64_t index, double reference, double error);
    perflab_status (*launch_kernel)(perflab_case *c, const perflab_kernel_call *call, size_t size);
    perflab_status (*bind_symbol)(perflab_case *c, const char *symbol, const perflab_buffer *from);
    perflab_status (*zero_first)(perflab_case *c, void *memory, uint64_t bytes);
    void (*judge)(const perflab_buffer *out, double error, double tolerance);
    void (*also_executes)(perflab_case *c, const char *unit, double ops);
    perflab_status (*opencl_memory)(perflab_case *c, const void *address, void **memory);
    void (*shape)(perflab_case *c, perflab_buffer *buffer, uint32_t rank, const uint64_t *sizes);
    void *(*open_library)(const char *file, int flags);
} perflab_services;

/* ---- The descriptor ------------------------------------------------------------------------ */

typedef struct perflab_plugin {
    uint32_t abi_version, size, param_size, variant_size, module_size; /* PERFLAB_PLUGIN_HEADER */
    const char *name;                                                  /* the file is NAME.so */
    const char *summary;                                               /* one line */
    const char *item_name;           /* what `items` counts, in the plural: "terms" */
    const perflab_param *params;     /* ends with a row whose name is NULL */
    const perflab_variant *variants; /* likewise */

    /* Declares buffers, calls perflab_allocate, fills the inputs and declares the work. The same
     * problem then serves every variant. If it does not return PERFLAB_OK, teardown is not called.
     */
    perflab_status (*setup)(perflab_case *c);
    /* Optional. Makes plans, handles and scratch, and leaves the inputs alone. Its time counts
     * towards the first call. If it does not return PERFLAB_OK, release is not called. */
    perflab_status (*prepare)(perflab_case *c);
    /* Does the work once. Needed if there is a CPU variant. */
    perflab_status (*run_cpu)(perflab_case *c);
    /* Enqueues the work once on c->stream and does not wait. Needed if there is a GPU variant. */
    perflab_status (*run_gpu)(perflab_case *c);
    /* Judges the `host` side of the outputs, which the core has downloaded, against an
     * independent reference of higher precision. OpenMP has all allowed cores here. */
    perflab_status (*verify)(perflab_case *c, perflab_verdict *verdict);
    void (*release)(perflab_case *c);  /* optional: undoes prepare */
    void (*teardown)(perflab_case *c); /* optional: undoes setup */
    /* Optional. Reads a PERFLAB_PATH file before anything is measured; perflab_fail(c, "line 7:
     * ...") stops the run as bad input. No parameter or buffer is available here. */
    perflab_status (*check_file)(perflab_case *c, const char *param, const char *path);
    /* Optional. Shared libraries that are loaded before any case, if they are installed, as in
     * "libcublas.so.13, libopenblas.so.0". Loading them is then no part of a first call. */
    const char *optional_libraries;
} perflab_plugin;

#define PERFLAB_PLUGIN_HEADER                                                                      \
    .abi_version = PERFLAB_ABI_VERSION, .size = sizeof(perflab_plugin),                            \
    .param_size = sizeof(perflab_param), .variant_size = sizeof(perflab_variant),                  \
    .module_size = sizeof(perflab_module)

extern __attribute__((visibility("default"))) const perflab_plugin perflab_plugin_descriptor;
#define PERFLAB_PLUGIN const perflab_plugin perflab_plugin_descriptor

/* ---- Services ------------------------------------------------------------------------------ */

/* Returns from the calling function unless `call` gives PERFLAB_OK. */
#define PERFLAB_TRY(call)                                                                          \
    do {                                                                                           \
        const perflab_status perflab_tried_ = (call);                                              \
        if (perflab_tried_ != PERFLAB_OK)                                                          \
            return perflab_tried_;                                                                 \
    } while (0)

/* Whether the core that has loaded the plugin is recent enough to have a service. */
#define PERFLAB_HAS(c, service) ((c)->core->size > offsetof(perflab_services, service))
#define PERFLAB_NEED(c, service)                                                                   \
    do {                                                                                           \
        if (!PERFLAB_HAS(c, service))                                                              \
            return perflab_fail(c, "the plugin needs a newer perflab");                            \
    } while (0)

/* Each takes (c, printf format, ...). The first two give the status to return. A warning is
 * stored with the case; a log line goes to standard error. */
#define perflab_decline(c, ...) (((c)->core->decline)((c), __VA_ARGS__), PERFLAB_DECLINED)
#define perflab_fail(c, ...) (((c)->core->fail)((c), __VA_ARGS__), PERFLAB_FAILED)
#define perflab_warn(c, ...) ((c)->core->warn)((c), __VA_ARGS__)
#define perflab_log(c, ...) ((c)->core->log)((c), __VA_ARGS__)

/* Parameter values. An undeclared name or the wrong type makes the case an `error`. */
static inline int64_t perflab_int(perflab_case *c, const char *param)
{
    return c->core->integer(c, param);
}

static inline double perflab_real(perflab_case *c, const char *param)
{
    return c->core->real(c, param);
}

/* A choice or a path; valid until the calling function returns. */
static inline const char *perflab_text(perflab_case *c, const char *param)
{
    return c->core->text(c, param);
}

static inline int perflab_is(perflab_case *c, const char *param, const char *choice)
{
    return strcmp(perflab_text(c, param), choice) == 0;
}

/* The type that a parameter `precision`, with choices f32 and f64, stands for. */
static inline perflab_type perflab_precision(perflab_case *c)
{
    return perflab_is(c, "precision", "f64") ? PERFLAB_F64 : PERFLAB_F32;
}

/* Half the gap between 1 and the next number of a floating-point type. */
static inline double perflab_roundoff(perflab_type type)
{
    return type == PERFLAB_F64    ? 1.1102230246251565e-16
           : type == PERFLAB_F16  ? 4.8828125e-4
           : type == PERFLAB_BF16 ? 3.90625e-3
           : type == PERFLAB_E4M3 ? 0.0625
           : type == PERFLAB_E5M2 ? 0.125
                                  : 5.9604644775390625e-8;
}

/* a * b, sticking at a count that perflab_allocate refuses, so that sizes cannot wrap. */
static inline uint64_t perflab_times(uint64_t a, uint64_t b)
{
    return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

/* In setup, before perflab_allocate. Never NULL. */
static inline perflab_buffer *perflab_declare(perflab_case *c, const char *name, perflab_type type,
                                              uint64_t count, uint32_t role)
{
    return c->core->declare(c, name, type, count, role);
}

/* Before perflab_allocate: gives a buffer up to 8 sizes, which statements in an experiment file
 * then see. A complex number counts once. */
static inline void perflab_shape(perflab_case *c, perflab_buffer *buffer, uint32_t rank,
                                 const uint64_t *sizes)
{
    if (PERFLAB_HAS(c, shape))
        c->core->shape(c, buffer, rank, sizes);
}

/* Once in setup: gives every declared buffer its memory, or declines if they do not all fit. */
static inline perflab_status perflab_allocate(perflab_case *c)
{
    return c->core->allocate(c);
}

/* In prepare: guarded working memory on the variant's device, freed after release. It may hold
 * anything at first. Declines if it does not fit. */
static inline perflab_status perflab_scratch(perflab_case *c, uint64_t bytes, void **memory)
{
    return c->core->scratch(c, bytes, memory);
}

/* Zeroed host memory for small state, aligned to 64 bytes and never NULL. Taken in prepare it
 * lasts until release has returned; taken elsewhere, until teardown has. */
static inline void *perflab_keep(perflab_case *c, size_t bytes)
{
    return c->core->keep(c, bytes);
}

/* Fills the host side from [low, high), by the seed and the buffer's name. Floating-point
 * elements are never zero. */
static inline void perflab_fill(perflab_case *c, perflab_buffer *buffer, double low, double high)
{
    c->core->fill(c, buffer, low, high);
}

/* Number `index` of a seeded sequence in (0, 1). Has no state, so any thread may call it. */
static inline double perflab_random(const perflab_case *c, uint32_t sequence, uint64_t index)
{
    return c->core->random(c, sequence, index);
}

/* The value of an f16, a bf16, an e4m3 or an e5m2. */
static inline double perflab_widen(perflab_type type, uint16_t bits)
{
    /* An e5m2 is the upper byte of an f16, and an e4m3 fits into one that is 256 times smaller. */
    if (type == PERFLAB_E5M2)
        bits = (uint16_t)(bits << 8);
    if (type == PERFLAB_E4M3)
        bits = (uint16_t)((bits & 0x7f) == 0x7f ? 0x7e00 : (bits & 0x80) << 8 | (bits & 0x7f) << 7);
    const double scale = type == PERFLAB_E4M3 ? 256 : 1;
    uint32_t wide = (uint32_t)bits << 16;
    float value = 0;
    if (type != PERFLAB_BF16) {
        const uint32_t size = bits & 0x7fffU;
        if (size < 0x400)
            return (bits == size ? scale : -scale) * size / 16777216;
        wide = (wide & 0x80000000U) | ((size << 13) + (size < 0x7c00 ? 0x38000000U : 0x70000000U));
    }
    memcpy(&value, &wide, sizeof value);
    return scale * value;
}

/* The nearest number of such a type, with ties to even. e4m3 has no infinity, and gives a NaN. */
static inline uint16_t perflab_narrow(perflab_type type, double value)
{
    const int fraction = type == PERFLAB_F16    ? 10
                         : type == PERFLAB_BF16 ? 7
                         : type == PERFLAB_E4M3 ? 3
                                                : 2;
    const int bias = type == PERFLAB_BF16 ? 127 : type == PERFLAB_E4M3 ? 7 : 15;
    const uint64_t sign = fraction > 3 ? 0x8000 : 0x80;
    const uint64_t infinity = type == PERFLAB_E4M3 ? 0x7f : (sign - 1) >> fraction << fraction;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const int exponent = (int)(bits >> 52 & 0x7ff) - 1023 + bias;
    const int shift = 52 - fraction + (exponent < 1 ? 1 - exponent : 0);
    const uint64_t digits = bits << 12 >> 12 | (uint64_t)1 << 52;
    uint64_t size = 0;
    if (shift <= 53)
        size = (digits + ((uint64_t)1 << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
    if (exponent > 1)
        size += (uint64_t)(exponent - 1) << fraction;
    if (size > infinity)
        size = value != value ? infinity | (uint64_t)1 << (fraction - 1) : infinity;
    return (uint16_t)((bits >> 63 ? sign : 0) | size);
}

/* Element `index` of the host side, whatever the type. */
static inline double perflab_get(const perflab_buffer *buffer, uint64_t index)
{
    switch (buffer->type) {
    case PERFLAB_F32:
        return ((const float *)buffer->host)[index];
    case PERFLAB_F64:
        return ((const double *)buffer->host)[index];
    case PERFLAB_I32:
        return ((const int32_t *)buffer->host)[index];
    case PERFLAB_I64:
        return (double)((const int64_t *)buffer->host)[index];
    case PERFLAB_E4M3:
    case PERFLAB_E5M2:
        return perflab_widen(buffer->type, ((const uint8_t *)buffer->host)[index]);
    case PERFLAB_U8:
    case PERFLAB_BOOL:
        return ((const uint8_t *)buffer->host)[index];
    case PERFLAB_U16:
        return ((const uint16_t *)buffer->host)[index];
    case PERFLAB_U32:
        return ((const uint32_t *)buffer->host)[index];
    case PERFLAB_F16:
    case PERFLAB_BF16:
        return perflab_widen(buffer->type, ((const uint16_t *)buffer->host)[index]);
    case PERFLAB_I8:
        return ((const int8_t *)buffer->host)[index];
    case PERFLAB_I16:
        return ((const int16_t *)buffer->host)[index];
    default:
        return (double)((const uint64_t *)buffer->host)[index];
    }
}

/* Stores into element `index` of the host side, converting as C would. */
static inline void perflab_set(perflab_buffer *buffer, uint64_t index, double value)
{
    switch (buffer->type) {
    case PERFLAB_F32:
        ((float *)buffer->host)[index] = (float)value;
        break;
    case PERFLAB_F64:
        ((double *)buffer->host)[index] = value;
        break;
    case PERFLAB_I32:
        ((int32_t *)buffer->host)[index] = (int32_t)value;
        break;
    case PERFLAB_I64:
        ((int64_t *)buffer->host)[index] = (int64_t)value;
        break;
    case PERFLAB_E4M3:
    case PERFLAB_E5M2:
        ((uint8_t *)buffer->host)[index] = (uint8_t)perflab_narrow(buffer->type, value);
        break;
    case PERFLAB_BOOL:
        ((uint8_t *)buffer->host)[index] = value != 0;
        break;
    case PERFLAB_U8:
        ((uint8_t *)buffer->host)[index] = (uint8_t)value;
        break;
    case PERFLAB_U16:
        ((uint16_t *)buffer->host)[index] = (uint16_t)value;
        break;
    case PERFLAB_U32:
        ((uint32_t *)buffer->host)[index] = (uint32_t)value;
        break;
    case PERFLAB_F16:
    case PERFLAB_BF16:
        ((uint16_t *)buffer->host)[index] = perflab_narrow(buffer->type, value);
        break;
    case PERFLAB_I8:
        ((int8_t *)buffer->host)[index] = (int8_t)value;
        break;
    case PERFLAB_I16:
        ((int16_t *)buffer->host)[index] = (int16_t)value;
        break;
    default:
        ((uint64_t *)buffer->host)[index] = (uint64_t)value;
    }
}

/* The side of a buffer that the running variant works on. */
static inline void *perflab_data(const perflab_case *c, const perflab_buffer *buffer)
{
    return c->gpu ? buffer->device : buffer->host;
}

/* The error of out's host side against out->count reference values. */
static inline double perflab_error(const perflab_case *c, const perflab_buffer *out,
                                   const double *ref, perflab_norm norm)
{
    return c->core->error(out, ref, norm);
}

/* The larger of two errors. Unlike fmax, it keeps a NaN. */
static inline double perflab_worse(double a, double b)
{
    return a > b || a != a ? a : b;
}

/* In verify, from one thread: offers an element for a wrong case's message, which shows the one
 * with the largest error. perflab_error does this by itself. */
static inline void perflab_note_worst(const perflab_case *c, const perflab_buffer *out,
                                      uint64_t index, double reference, double error)
{
    if (PERFLAB_HAS(c, note_worst))
        c->core->note_worst(out, index, reference, error);
}

/* In verify: a verdict on one output, for outputs that need tolerances of their own. The case gets
 * the one that uses the most of its tolerance, so verify need then set only the coverage. */
static inline void perflab_judge(const perflab_case *c, const perflab_buffer *out, double error,
                                 double tolerance)
{
    if (PERFLAB_HAS(c, judge))
        c->core->judge(out, error, tolerance);
}

/* Enough blocks of `threads` threads to give each of `count` items one. */
static inline perflab_grid perflab_cover(uint64_t count, uint32_t threads)
{
    const perflab_grid grid = {{(count + threads - 1) / threads, 1, 1}, {threads, 1, 1}, 0};
    return grid;
}

/* Enqueues a CUDA kernel of the variant's module that takes one struct, at `arguments`. */
static inline perflab_status perflab_launch(perflab_case *c, const char *kernel, perflab_grid grid,
                                            const void *arguments)
{
    return c->core->launch(c, kernel, &grid, arguments);
}

/* Enqueues any kernel. */
static inline perflab_status perflab_launch_kernel(perflab_case *c, const perflab_kernel_call *call)
{
    PERFLAB_NEED(c, launch_kernel);
    return c->core->launch_kernel(c, call, sizeof *call);
}

/* As perflab_launch, with PERFLAB_DEPENDENT. Not for a call's first kernel, or calls overlap. */
static inline perflab_status perflab_launch_dependent(perflab_case *c, const char *kernel,
                                                      perflab_grid grid, void *arguments)
{
    const perflab_kernel_call call = {kernel, grid, &arguments, 0, {0}, PERFLAB_DEPENDENT, NULL};
    return perflab_launch_kernel(c, &call);
}

/* For an OpenCL library: a cl_mem that starts at an address on the device, and lasts as long as
 * its buffer. Such an address can be added to, in steps of the device's alignment, but never read.
 */
static inline perflab_status perflab_opencl_memory(perflab_case *c, const void *address,
                                                   void **memory)
{
    PERFLAB_NEED(c, opencl_memory);
    return c->core->opencl_memory(c, address, memory);
}

/* In prepare: keeps a copy of a buffer at the start of a __constant__ or __device__ variable of the
 * variant's module. The core renews it, off the clock, whenever it changes the buffer. */
static inline perflab_status perflab_bind_symbol(perflab_case *c, const char *symbol,
                                                 const perflab_buffer *from)
{
    PERFLAB_NEED(c, bind_symbol);
    return c->core->bind_symbol(c, symbol, from);
}

/* In prepare: has scratch, or the whole of an output that this variant alone adds to, zeroed before
 * every call, off the clock. */
static inline perflab_status perflab_zero_first(perflab_case *c, void *memory, uint64_t bytes)
{
    PERFLAB_NEED(c, zero_first);
    return c->core->zero_first(c, memory, bytes);
}

/* In prepare: a second unit works at the same time as `unit`. Whichever is the busier, by this
 * machine's ceilings, is the one that counts. */
static inline void perflab_also_executes(perflab_case *c, const char *unit, double ops)
{
    if (PERFLAB_HAS(c, also_executes))
        c->core->also_executes(c, unit, ops);
}

/* Stores a value that follows from the problem, such as a matrix's non-zeros, with each case. */
static inline void perflab_derive(perflab_case *c, const char *name, double value)
{
    c->core->derive(c, name, value);
}

/* Records a library's version, and whatever else bears on its speed, with the machine. */
static inline void perflab_library(perflab_case *c, const char *name, const char *version)
{
    c->core->library(c, name, version);
}

/* As dlopen, for a library that the plugin can do without. It also looks in the CUDA toolkit and
 * in PERFLAB_LIBRARY_PATH. */
static inline void *perflab_open_library(const perflab_case *c, const char *file, int dlopen_flags)
{
    return PERFLAB_HAS(c, open_library) ? c->core->open_library(file, dlopen_flags) : NULL;
}

/* A path in this plugin's cache folder, valid as long as perflab_keep's memory; NULL if caching
 * is off. Other runs may share it: write beside it, then rename. */
static inline const char *perflab_cache_file(perflab_case *c, const char *name)
{
    return c->core->cache_file(c, name);
}

#ifdef __cplusplus
}
#endif

#endif
