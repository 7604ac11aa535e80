/* Kernel files work through a plugin's services. This is the little that they need besides. */
#ifndef PERFLAB_WORKER_ENGINES_WORKBENCH_H
#define PERFLAB_WORKER_ENGINES_WORKBENCH_H

#include "recipe/recipe.h"
#include "worker/device/compiler.h"
#include "worker/device/device.h"

struct case_facts {
    json_t *params, *derived;
    json_t *tuning; /* NULL for the variant's defaults */
    const struct device *device;
    bool is_searching;
    bool can_be_moved; /* to a fresh worker */
};

struct declared_buffer {
    const char *name;
    uint32_t role; /* with its flags */
    perflab_buffer *buffer;
};

struct workbench {
    const struct recipe *recipe;
    json_t *recipe_message;
    struct case_facts (*facts)(perflab_case *c);
    /* False beyond the last. */
    bool (*buffer)(perflab_case *c, size_t index, struct declared_buffer *found);
    /* Only the first `count` elements are the answer, less those that are not 0 in `mask`. */
    void (*limit_answer)(perflab_buffer *output, uint64_t count, const perflab_buffer *mask);
    /* During verify: sentences on why that output is wrong, which are taken over. */
    void (*explain)(perflab_buffer *output, char *explanation);
    /* Ends the case here, to be run again in a new process. */
    perflab_status (*ask_for_fresh_worker)(perflab_case *c);
    /* These two give false if they have stopped the case. The first takes `compiled` over. */
    bool (*load_module)(perflab_case *c, struct compiled *compiled);
    bool (*bind_memory)(perflab_case *c, const char *symbol, struct span to,
                        const perflab_buffer *from);
};

#endif
