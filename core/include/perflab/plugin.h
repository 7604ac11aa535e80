/* The perflab plugin interface, version 1. SPDX-License-Identifier: MIT
 *
 * A plugin includes this header, links nothing of perflab, and exports one constant:
 *
 *     PERFLAB_PLUGIN = {PERFLAB_PLUGIN_HEADER, .name = "saxpy", ...};
 *
 * perflab ("the core" below) calls it from one thread, in this order:
 *
 *     setup                                    for each problem (set of parameter values)
 *         prepare                              for each variant, thread count and tuning
 *             run_cpu or run_gpu, and verify   many times
 *         release
 *     teardown
 *
 * Between two calls, the core may change any input that is not PERFLAB_RESIDENT. It verifies a
 * variant first on the inputs that setup made, and only those decide whether it is correct. So
 * verify may cache its reference result. Compute that in setup or verify, and not in prepare, which
 * may see other inputs.
 *
 * New fields are added only at the end of a struct, and zero always gives the old behaviour, so a
 * compiled plugin keeps loading in every later release. Never free a pointer that the core returns.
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
    /* For a tunable that has the choice "best", such as a choice of library. `perflab run` then
     * tries the other choices, and takes the fastest that prepare does not decline. `perflab check`
     * passes "best" itself, so the plugin must accept that too. */
    PERFLAB_HAS_BEST = 2,
    /* For a group of integer tunables. If an experiment does not set, tune or test any of them,
     * they are all 0, and the variant chooses its own values. Otherwise, those that the experiment
     * leaves out have their defaults. */
    PERFLAB_AUTOMATIC = 4
};

typedef struct perflab_param {
    const char *name; /* a lower-case C identifier */
    perflab_param_type type;
    /* Written as in an experiment file ("16M"), or the name of another parameter. NULL for a path
     * that may stay unset. */
    const char *default_value;
    const char *help;
    /* Inclusive limits. If both are 0, there are no limits. There is no upper limit if max is
     * INFINITY, or if max is 0 and min is positive. For "0 or more", write .max = INFINITY. */
    double min, max;
    const char *choices;      /* PERFLAB_CHOICE: "f32, f64" */
    uint32_t flags;           /* PERFLAB_TUNABLE and those after it */
    const char *check_values; /* small, awkward values for `perflab check`: "1, 7, 1009" */
} perflab_param;

/* ---- Variants ------------------------------------------------------------------------------ */

enum {
    PERFLAB_ARCH_SPECIFIC = 1 /* compile for a target such as sm_90a, which has wgmma */
};

struct perflab_case;

/* The API that a GPU variant uses. A run uses one backend, and skips the other's variants. */
typedef enum perflab_backend {
    PERFLAB_CUDA = 0,
    PERFLAB_OPENCL = 1
} perflab_backend;

/* A variant's GPU kernels. Set either `image` or `source`. NVRTC has no standard headers, so write
 * unsigned long long for uint64_t in `source`. For PERFLAB_OPENCL, `source` is OpenCL C, and the
 * driver compiles it. */
typedef struct perflab_module {
    const void *image;   /* a fatbin, from nvcc --fatbin -lineinfo */
    const char *source;  /* CUDA source, which the core compiles with NVRTC and caches */
    const char *defines; /* parameters that `source` sees: "block" becomes -DPARAM_BLOCK=256 */
    const char *options; /* further NVRTC options, separated by spaces */
    uint32_t flags;      /* PERFLAB_ARCH_SPECIFIC */
    /* The kernels and variables of `source` that are not extern "C", separated by semicolons:
     * "gemm<float, PARAM_TILE>; filters::weights". Use the same text to launch or bind each. In a
     * fatbin, use their mangled names instead. */
    const char *names;
    /* Optional. Returns source text to put before `source` for this case, such as a plan. Allocate
     * it with perflab_keep. It may be called without setup, and c->gpu is NULL when CUDA kernels
     * are compiled in advance. */
    const char *(*prelude)(struct perflab_case *c, int capability);
} perflab_module;

enum {
    PERFLAB_SERIAL = 1,      /* a CPU variant that runs on one thread whatever `threads` says */
    PERFLAB_OWN_THREADS = 2, /* has its own pool: size it by c->threads, and pin it to c->cpus */
    /* For GPU code that uses CUDA's default stream. With the first flag, c->stream is the default
     * stream. With the second, it is a blocking stream, which synchronises with the default one. */
    PERFLAB_DEFAULT_STREAM = 4,
    PERFLAB_BLOCKING_STREAM = 8
};

typedef struct perflab_variant {
    const char *name; /* "cpu/NAME" or "gpu/NAME" */
    const char *help;
    const char *uses; /* its parameters: "block, shared". One that no variant lists is for all. */
    uint32_t flags;   /* PERFLAB_SERIAL and those after it */
    const perflab_module *module;
    const char *library;     /* a first call is warm if a variant with the same library has run */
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
    /* Give perflab_declare the count of complex numbers. The buffer that it returns holds their
     * parts: it has twice that count, the type PERFLAB_F32 or PERFLAB_F64, and PERFLAB_COMPLEX. */
    PERFLAB_C64 = 16,
    PERFLAB_C128 = 17
} perflab_type;

/* A buffer has exactly one role. Combine it with any of the flags in the second group, using |. */
enum {
    PERFLAB_INPUT = 1,     /* filled by setup; a run that changes it is `wrong` */
    PERFLAB_OUTPUT = 2,    /* filled with a marker first; a call must write every element */
    PERFLAB_IN_OUT = 3,    /* filled by setup, and restored before every call */
    PERFLAB_SCRATCH = 4,   /* never transferred or checked; zero on the host at first */
    PERFLAB_GENERATED = 5, /* an output that verify sees but no timed transfer includes */
    PERFLAB_ZEROED = 6,    /* an output to add to; zeroed, untimed, before every call */
    PERFLAB_ROLE_MASK = 15,

    PERFLAB_RESIDENT = 16,       /* constant: its transfer is untimed, and prepare may pack it */
    PERFLAB_PARTLY_WRITTEN = 32, /* an output with unwritten parts, such as a halo or padding */
    PERFLAB_HOST_ONLY = 64,      /* has no GPU copy; use with PERFLAB_SCRATCH for a reference */
    PERFLAB_MAY_BE_NAN = 128,    /* an output in which a NaN can be the right answer */
    PERFLAB_COMPLEX = 256,       /* f32 or f64 in pairs: a real part, then an imaginary one */
    PERFLAB_COLUMN_MAJOR = 512   /* the first index of its shape varies fastest */
};

/* Both copies are aligned to 256 bytes and have guard zones on both sides. */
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

/* Ways to measure the error of `out` against `ref`. Equal infinities agree. A NaN in either gives
 * NaN, with two exceptions: in a PERFLAB_PARTLY_WRITTEN buffer, a NaN in `ref` marks an element to
 * ignore, and in a PERFLAB_MAY_BE_NAN buffer, two NaNs agree. In a PERFLAB_COMPLEX buffer, | | is
 * the modulus. */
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
    /* The vector size that an OpenCL device prefers: 4 on most GPUs, and a SIMD register on a CPU.
     * With OpenCL, `capability` is 0, and `cache_bytes` is an upper estimate. */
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
     * before the previous one ends, so it must run `griddepcontrol.wait` before it uses global
     * memory. */
    PERFLAB_DEPENDENT = 2
};

/* A launch with ordinary arguments. The core checks their count from CUDA 12.4 on, but never their
 * types. An OpenCL kernel takes numbers, device addresses such as perflab_data returns, and for
 * each __local pointer its size in bytes, as a uint32_t. */
typedef struct perflab_kernel_call {
    const char *kernel;
    perflab_grid grid;
    void *const *arguments; /* the address of each, which must have exactly its parameter's type */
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

    /* The plugin's own state. Allocate it with perflab_keep. */
    void *problem;  /* set in setup */
    void *prepared; /* set in prepare */

    /* The work of one call. Set it in setup. prepare may change it for one variant. */
    double flops; /* the nominal count, the same for every variant; 0 if flops do not apply */
    double bytes; /* the least that must move: each input read, each output written */
    double items; /* elements, transforms, terms */
    /* The arithmetic unit whose roof applies: "f32", "f64", "f64_tensor", "tf32", "bf16", "f16",
     * "fp8", "int8", "sfu" or "i32". The default is the type of the first floating-point buffer, or
     * "fp8" for an 8-bit one. On a CPU, types narrower than f32 count as f32. If all buffers hold
     * integers, it is "i32", or "i16" or "i8" if an input is that narrow. */
    const char *unit;
    double executed_ops; /* the operations that this unit really executes; by default `flops` */
    int warm_start;      /* set it in prepare if the plugin's own cache saved time */
    int uses_openmp;     /* PERFLAB_OWN_THREADS: set it in prepare if the library uses OpenMP */
} perflab_case;

typedef struct perflab_services {
    uint32_t size; /* of this struct; PERFLAB_HAS uses it to test for newer services */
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

    /* Declares buffers, calls perflab_allocate, fills the inputs and declares the work. All
     * variants then share this problem. If setup does not return PERFLAB_OK, teardown is not
     * called. */
    perflab_status (*setup)(perflab_case *c);
    /* Optional. Makes plans, handles and scratch memory, and must not change the buffers. Its time
     * counts towards the first call. If it does not return PERFLAB_OK, release is not called. */
    perflab_status (*prepare)(perflab_case *c);
    /* Does the work once, and returns only when all its threads have finished. Needed if there is a
     * CPU variant. */
    perflab_status (*run_cpu)(perflab_case *c);
    /* Enqueues the work once on c->stream and does not wait. Needed if there is a GPU variant. */
    perflab_status (*run_gpu)(perflab_case *c);
    /* Compares the `host` side of the outputs, which the core has downloaded, with an independent
     * reference of higher precision. OpenMP can use all allowed cores here. */
    perflab_status (*verify)(perflab_case *c, perflab_verdict *verdict);
    void (*release)(perflab_case *c);  /* optional: undoes prepare */
    void (*teardown)(perflab_case *c); /* optional: undoes setup */
    /* Optional. Reads a PERFLAB_PATH file before anything is measured; perflab_fail(c, "line 7:
     * ...") stops the run as bad input. No parameter or buffer is available here. */
    perflab_status (*check_file)(perflab_case *c, const char *param, const char *path);
    /* Optional. Shared libraries that only some variants need: "libcublas.so.13, libopenblas.so.0".
     * If they are installed, the core loads them before any case, so that loading is not part of a
     * first call, and records their hashes. See perflab_open_library. */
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

/* Each takes (c, printf format, ...). The first two evaluate to the status that you should return.
 * A warning is stored with the case, and a log line goes to standard error. */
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

/* The value of a choice or a path. It is valid until the calling function returns. */
static inline const char *perflab_text(perflab_case *c, const char *param)
{
    return c->core->text(c, param);
}

/* Whether a parameter has that choice as its value. */
static inline int perflab_is(perflab_case *c, const char *param, const char *choice)
{
    return strcmp(perflab_text(c, param), choice) == 0;
}

/* The type chosen by a parameter named "precision", whose choices are f32 and f64. */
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

/* a * b, or UINT64_MAX if that overflows. perflab_allocate refuses a buffer of that size. */
static inline uint64_t perflab_times(uint64_t a, uint64_t b)
{
    return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

/* Declares a buffer of `count` elements. Call it in setup, before perflab_allocate. It never
 * returns NULL. */
static inline perflab_buffer *perflab_declare(perflab_case *c, const char *name, perflab_type type,
                                              uint64_t count, uint32_t role)
{
    return c->core->declare(c, name, type, count, role);
}

/* Gives a buffer up to 8 dimensions, for statements in an experiment file to use. Call it before
 * perflab_allocate. A complex number counts as one element. */
static inline void perflab_shape(perflab_case *c, perflab_buffer *buffer, uint32_t rank,
                                 const uint64_t *sizes)
{
    if (PERFLAB_HAS(c, shape))
        c->core->shape(c, buffer, rank, sizes);
}

/* Allocates all declared buffers, or declines if they do not fit. Call it once, in setup. */
static inline perflab_status perflab_allocate(perflab_case *c)
{
    return c->core->allocate(c);
}

/* Allocates working memory on the variant's device, or declines if it does not fit. Call it in
 * prepare. The memory is not initialised, has guard zones, and is freed after release. */
static inline perflab_status perflab_scratch(perflab_case *c, uint64_t bytes, void **memory)
{
    return c->core->scratch(c, bytes, memory);
}

/* Allocates zeroed host memory for small state, aligned to 64 bytes. It never returns NULL. The
 * core frees it after release if it was allocated in prepare, and otherwise after teardown. */
static inline void *perflab_keep(perflab_case *c, size_t bytes)
{
    return c->core->keep(c, bytes);
}

/* Fills the host side with random values in [low, high), which depend on the seed and the buffer's
 * name. Floating-point elements are never zero. */
static inline void perflab_fill(perflab_case *c, perflab_buffer *buffer, double low, double high)
{
    c->core->fill(c, buffer, low, high);
}

/* Returns element `index` of a seeded random sequence in (0, 1). It has no state, so any thread may
 * call it. */
static inline double perflab_random(const perflab_case *c, uint32_t sequence, uint64_t index)
{
    return c->core->random(c, sequence, index);
}

/* Converts the bits of an f16, a bf16, an e4m3 or an e5m2 to a double. */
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

/* Rounds a double to one of those types, with ties to even. e4m3 overflows to NaN, since it has no
 * infinity. */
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

/* The buffer's `device` pointer in a GPU variant, and its `host` pointer in a CPU variant. */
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

/* Reports an element's error. The message of a wrong case shows the element with the largest one.
 * Call it in verify, from one thread. perflab_error does this for you. */
static inline void perflab_note_worst(const perflab_case *c, const perflab_buffer *out,
                                      uint64_t index, double reference, double error)
{
    if (PERFLAB_HAS(c, note_worst))
        c->core->note_worst(out, index, reference, error);
}

/* Reports the error of one output, for outputs that need different tolerances. Call it in verify,
 * which then needs to set only the coverage. The case records the output whose error is the largest
 * fraction of its tolerance. */
static inline void perflab_judge(const perflab_case *c, const perflab_buffer *out, double error,
                                 double tolerance)
{
    if (PERFLAB_HAS(c, judge))
        c->core->judge(out, error, tolerance);
}

/* A one-dimensional grid with at least `count` threads, in blocks of `threads`. */
static inline perflab_grid perflab_cover(uint64_t count, uint32_t threads)
{
    const perflab_grid grid = {{(count + threads - 1) / threads, 1, 1}, {threads, 1, 1}, 0};
    return grid;
}

/* Enqueues a CUDA kernel of the variant's module that takes one struct. `arguments` points to that
 * struct, whose layout must be the same on the host and in the kernel. */
static inline perflab_status perflab_launch(perflab_case *c, const char *kernel, perflab_grid grid,
                                            const void *arguments)
{
    return c->core->launch(c, kernel, &grid, arguments);
}

/* Enqueues a kernel with any arguments. */
static inline perflab_status perflab_launch_kernel(perflab_case *c, const perflab_kernel_call *call)
{
    PERFLAB_NEED(c, launch_kernel);
    return c->core->launch_kernel(c, call, sizeof *call);
}

/* Like perflab_launch, with PERFLAB_DEPENDENT. Do not use it for the first kernel of a call, or
 * successive calls will overlap. */
static inline perflab_status perflab_launch_dependent(perflab_case *c, const char *kernel,
                                                      perflab_grid grid, void *arguments)
{
    const perflab_kernel_call call = {kernel, grid, &arguments, 0, {0}, PERFLAB_DEPENDENT, NULL};
    return perflab_launch_kernel(c, &call);
}

/* Gets a cl_mem that starts at a device address, to pass to an OpenCL library. It lasts as long as
 * its buffer. You may add multiples of the device's alignment to such an address, but never
 * dereference it. */
static inline perflab_status perflab_opencl_memory(perflab_case *c, const void *address,
                                                   void **memory)
{
    PERFLAB_NEED(c, opencl_memory);
    return c->core->opencl_memory(c, address, memory);
}

/* Copies a buffer to the start of a __constant__ or __device__ variable of the variant's module.
 * Call it in prepare. The core copies it again, untimed, whenever it changes the buffer. */
static inline perflab_status perflab_bind_symbol(perflab_case *c, const char *symbol,
                                                 const perflab_buffer *from)
{
    PERFLAB_NEED(c, bind_symbol);
    return c->core->bind_symbol(c, symbol, from);
}

/* Makes the core zero some memory, untimed, before every call. The memory is scratch, or a whole
 * output that this variant adds to. Call it in prepare. */
static inline perflab_status perflab_zero_first(perflab_case *c, void *memory, uint64_t bytes)
{
    PERFLAB_NEED(c, zero_first);
    return c->core->zero_first(c, memory, bytes);
}

/* Declares work on a second arithmetic unit, which runs at the same time as c->unit. The roof is
 * that of the unit which needs longer on this machine. Call it in prepare. */
static inline void perflab_also_executes(perflab_case *c, const char *unit, double ops)
{
    if (PERFLAB_HAS(c, also_executes))
        c->core->also_executes(c, unit, ops);
}

/* Stores a property of the problem with each case, such as the number of non-zeros in a matrix. */
static inline void perflab_derive(perflab_case *c, const char *name, double value)
{
    c->core->derive(c, name, value);
}

/* Records a library's version in the results. Include anything else that affects its speed. */
static inline void perflab_library(perflab_case *c, const char *name, const char *version)
{
    c->core->library(c, name, version);
}

/* Like dlopen, but also searches the CUDA toolkit, the wheel's folders and PERFLAB_LIBRARY_PATH. A
 * plugin does not load without the libraries that it links, so open an optional one in prepare, and
 * get its functions with dlsym:
 *
 *     void *library = perflab_open_library(c, "libcublas.so.13", RTLD_NOW);
 *     if (!library)
 *         return perflab_decline(c, "%s", dlerror());
 *
 * List it in `optional_libraries` too, or loading it counts towards the first call. */
static inline void *perflab_open_library(const perflab_case *c, const char *file, int dlopen_flags)
{
    return PERFLAB_HAS(c, open_library) ? c->core->open_library(file, dlopen_flags) : NULL;
}

/* Returns a path in this plugin's cache folder, or NULL if caching is off. The string lasts as long
 * as perflab_keep's memory. Other runs may use the file at the same time, so write a temporary file
 * and rename it. Set c->warm_start if the file saved time. */
static inline const char *perflab_cache_file(perflab_case *c, const char *name)
{
    return c->core->cache_file(c, name);
}

#ifdef __cplusplus
}
#endif

#endif
