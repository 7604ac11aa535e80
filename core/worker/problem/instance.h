/* One variant that is prepared on a problem, and the engine that runs it. */
#ifndef PERFLAB_WORKER_PROBLEM_INSTANCE_H
#define PERFLAB_WORKER_PROBLEM_INSTANCE_H

#include "worker/device/compiler.h"
#include "worker/device/cpu/footprint.h"
#include "worker/problem/guarded.h"

enum open_depth {
    OPEN_NAMES,    /* check that the names in its sections all stand for something */
    OPEN_COMPILED, /* also compile it, and check that its calls fit their callees */
    OPEN_LOADED    /* also load it */
};

/* One way to run a variant's code. Each function gets the case with that variant active, and
 * reports a failure as a plugin does. The engine may keep its own state in c->prepared. */
struct engine {
    /* The code is part of the plugin. So it is loaded once for all of a worker's cases, can reach
     * what the plugin's setup has made, and declares for itself how it uses threads. */
    bool is_in_plugin;
    /* Does what a program would have done before it started, so none of it counts towards the first
     * call. `gpu` is NULL for a cpu/ variant. Loading fills the instance's `libraries`,
     * `denormal_mode` and `has_own_threads`. */
    perflab_status (*open)(perflab_case *c, const perflab_variant *variant, const perflab_gpu *gpu,
                           enum open_depth depth);
    perflab_status (*prepare)(perflab_case *c);
    perflab_status (*run)(perflab_case *c);
    /* These two may be NULL. They move the inputs into the code's own containers before a call, and
     * its answer into the buffers afterwards, off the clock. With `stage`, calls are never batched,
     * and both are the user's to account for. `collect` alone is the engine's own business. */
    perflab_status (*stage)(perflab_case *c);
    perflab_status (*collect)(perflab_case *c);
    /* Adds the memory that holds the loaded code's tables and variables. */
    void (*add_footprint)(perflab_case *c, struct spans *footprint);
    /* Follows whatever has happened. c->prepared is NULL if `open` was not reached. */
    void (*release)(perflab_case *c);
};

struct variant_choice {
    const perflab_variant *variant;
    const struct engine *engine;
    /* The plugin's variant whose verify judges this one; NULL if it needs none. */
    const perflab_variant *oracle;
    const struct engine *oracle_engine;
    json_t *tuning; /* NULL for the variant's defaults */
    int threads;
    struct gpu_address gpu;
    bool searching;   /* a tuning that exceeds the device is then skipped, not an error */
    int spills_below; /* as in the request */
    int fill_pattern; /* the byte that its scratch starts with, or 0 */
    /* Nothing depends on the code's variables starting anew, so an engine may spare itself that. */
    bool may_keep_state;
};

struct symbol_copy {
    void *to;
    const struct buffer *from;
};

/* Scratch that starts every call with the same values. */
struct refill {
    struct span to;
    const void *from; /* on the same device; NULL for zeros */
};

/* All zero before a variant is chosen, and after its release. */
struct instance {
    struct variant_choice choice;
    /* While another instance is active, the problem's members of these names are kept here. */
    perflab_case c;
    const struct device *device;

    struct strings libraries; /* the paths of the shared libraries that its code is linked with */
    unsigned denormal_mode;   /* as in device/cpu/cpu_state.h */
    bool has_own_threads;
    bool has_own_stream;    /* it is known to work on another than the GPU's timed one */
    bool joins_own_stream;  /* to the timed one, at the end of each call; but it never forks it */
    bool is_interpreted;    /* its libraries' variables change in every call */
    bool compiles_in_calls; /* so a slow first call shows nothing */
    /* If its engine's `open` sets this to 1, one `run` makes that many calls. A batch then raises
     * it, so that the way into the code is not paid for with every call. */
    unsigned repeats;
    /* On a CPU, the engine may time its `run`, `stage` or `collect` from inside, which leaves the
     * way into the code out. Whoever wants that time sets this to NAN first. */
    double inner_seconds;
    bool may_overwrite_inputs;     /* in `prepare`; its engine's `open` says so */
    const char *overwritten_input; /* the name of one that it did overwrite; or NULL */
    bool is_prepared;
    double prepare_seconds;
    bool needs_collect;                    /* the last call's answer is not yet in the buffers */
    double stage_seconds, collect_seconds; /* the shortest so far; or 0 */
    char library[128];                     /* the last that it has named, with its version */
    char second_unit[16];
    double second_ops;
    struct module *module;
    struct compiled compiled; /* for its names */
    struct guarded *scratch;
    size_t scratch_count;
    struct refill *refills;
    size_t refill_count;
    struct symbol_copy *symbols;
    size_t symbol_count;
    struct spans kept;
    struct spans footprint; /* what it holds on the host besides buffers and scratch */
    struct span stack;      /* the variables that its statements keep between calls */
    struct footprint_mark
        mark; /* stays open for a staged variant, which may allocate at any time */
};

#endif
