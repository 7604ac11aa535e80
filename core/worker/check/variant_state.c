#include "worker/check/variant_state.h"

#include "util/json.h"
#include "util/map.h"
#include "util/memory.h"
#include "util/scan.h"
#include "util/strbuf.h"
#include "worker/compile/read_log.h"
#include "worker/device/system_files.h"
#include "worker/engines/loader.h"
#include "worker/engines/shared_libraries.h"

#include <stdlib.h>

enum {
    LINE_BYTES = 64,
    STATE_BYTES = 192
};

/* A plugin or a library makes its tables, and loads further libraries, in a variant's first case.
 * Its later cases in this process use them too. */
struct history {
    struct spans first_footprint;
    struct strings libraries;
    bool has_run;
    bool has_untested_statics; /* a brief measurement, which gets no test, has changed them */
};

static struct history *history_of(const perflab_variant *variant)
{
    static struct map histories;
    if (!map_get(&histories, variant->name))
        map_put(&histories, variant->name, allocate_zeroed(1, sizeof(struct history)));
    return map_get(&histories, variant->name);
}

/* A GPU's driver loads libraries of its own at any time, so they are noted only for the CPU. */
void note_new_libraries(const struct problem *problem, size_t count)
{
    if (!problem->device->gpu)
        libraries_loaded_after(count, &history_of(problem->c.variant)->libraries);
}

struct strings variant_libraries(const struct problem *problem)
{
    const struct strings *known = &history_of(problem->c.variant)->libraries;
    struct strings paths = {0};
    for (size_t i = 0; i < problem->instance->libraries.count; i++)
        strings_add(&paths, problem->instance->libraries.items[i]);
    for (size_t i = 0; i < known->count; i++)
        add_once(&paths, known->items[i]);
    return paths;
}

void note_plugin_libraries(const struct loaded_plugin *loaded)
{
    const struct strings *paths = loader_open_libraries(loaded);
    struct strbuf hashes = {0};
    for (size_t i = 0; i < paths->count; i++) {
        strbuf_add(&hashes, library_digest(paths->items[i]).hex);
        read_log_add("", "", paths->items[i], library_digest(paths->items[i]));
    }
    char *name = format_text("a library of the plugin %s", loaded->plugin.name);
    if (paths->count)
        put_text(code_hashes(), name, digest_bytes(strbuf_text(&hashes), hashes.length).hex);
    free(name);
    strbuf_free(&hashes);
}

static void remove_guarded(struct spans *spans, const struct guarded *guarded)
{
    if (guarded->base && !guarded->device->gpu)
        footprint_remove(spans, (struct span){guarded->base, guard_extent(guarded)});
}

static void remove_buffers(struct spans *spans, const struct problem *problem)
{
    for (size_t i = 0; i < problem->buffer_count; i++) {
        remove_guarded(spans, &problem->buffers[i]->host);
        remove_guarded(spans, &problem->buffers[i]->initial);
    }
    for (size_t i = 0; i < problem->instance->scratch_count; i++)
        remove_guarded(spans, &problem->instance->scratch[i]);
}

/* Those of the system and of the CUDA toolkit are trusted to keep no answer. An INI variant's own
 * variables start anew whenever it is loaded. */
uint64_t statics_checksum(const struct problem *problem)
{
    if (problem->instance->is_interpreted)
        return 0;
    struct spans statics = {0};
    struct strings libraries = variant_libraries(problem);
    if (is_plugins_variant(problem))
        footprint_add_file(&statics, problem->loaded->path, true);
    for (size_t i = 0; i < libraries.count; i++)
        if (!is_system_file(libraries.items[i]))
            footprint_add_file(&statics, libraries.items[i], true);
    strings_free(&libraries);
    const uint64_t sum = footprint_checksum(&statics);
    free(statics.items);
    return sum;
}

/* A plugin's state can be watched if it is from perflab_keep. A flag or a pointer lies in a small
 * block, so the start of each is enough. */
static void watch_problem_memory(struct state_watch *watch, struct problem *problem)
{
    enum {
        WATCHED_BYTES = 1 << 16
    };
    const uintptr_t state = (uintptr_t)problem->c.problem;
    bool is_known = !state;
    for (size_t i = 0; i < problem->buffer_count; i++)
        is_known |= state == (uintptr_t)problem->buffers[i];
    for (size_t i = 0; i < problem->kept.count; i++) {
        struct span block = problem->kept.items[i];
        is_known |= span_holds(block, problem->c.problem);
        block.bytes = block.bytes < WATCHED_BYTES ? block.bytes : WATCHED_BYTES;
        footprint_add(&watch->problem_memory, &(struct spans){&block, 1});
    }
    problem->may_hold_answer |= !is_known;
}

struct state_watch state_watch_begin(struct problem *problem)
{
    struct state_watch watch = {.library_count = libraries_loaded_count(),
                                .statics_sum = statics_checksum(problem)};
    if (is_plugins_variant(problem))
        watch_problem_memory(&watch, problem);
    watch.problem_sum = footprint_checksum(&watch.problem_memory);
    if (!problem->device->gpu)
        watch.mark = footprint_begin();
    return watch;
}

/* A plugin finds its sizes and pointers in memory, where a program would pass them as arguments. */
static void remove_arguments(struct spans *footprint, void *start, size_t bytes)
{
    const size_t before = (uintptr_t)start % LINE_BYTES;
    if (start)
        footprint_remove(footprint,
                         (struct span){(char *)start - before,
                                       (before + bytes) / LINE_BYTES * LINE_BYTES + LINE_BYTES});
}

static void complete_footprint(struct problem *problem)
{
    struct history *history = history_of(problem->c.variant);
    struct spans *footprint = &problem->instance->footprint;
    const struct engine *engine = problem->instance->choice.engine;
    engine->add_footprint(&problem->c, footprint);
    remove_buffers(footprint, problem);
    if (!history->has_run && (engine->is_in_plugin || problem->instance->libraries.count))
        footprint_add(&history->first_footprint, footprint);
    history->has_run = true;
    footprint_add(footprint, &history->first_footprint);
    if (engine->is_in_plugin)
        footprint_add(footprint, &problem->footprint);
    remove_buffers(footprint, problem);
    for (size_t i = 0; i < problem->buffer_count; i++)
        remove_arguments(footprint, problem->buffers[i], sizeof(perflab_buffer));
    remove_arguments(footprint, problem->c.problem, STATE_BYTES);
    remove_arguments(footprint, problem->c.prepared, STATE_BYTES);
    footprint_remove_unreadable(footprint);
}

void state_follow_staging(struct problem *problem)
{
    struct instance *instance = problem->instance;
    if (!instance->mark.heap_top)
        return;
    footprint_update(&instance->mark, &instance->footprint);
    remove_buffers(&instance->footprint, problem);
    footprint_remove_unreadable(&instance->footprint);
}

bool state_watch_end(struct state_watch *watch, struct problem *problem, bool is_brief)
{
    struct history *history = history_of(problem->c.variant);
    if (!problem->device->gpu) {
        footprint_update(&watch->mark, &problem->instance->footprint);
        if (problem->instance->choice.engine->collect)
            problem->instance->mark = watch->mark;
        else
            footprint_end(&watch->mark, NULL);
        complete_footprint(problem);
    }
    note_new_libraries(problem, watch->library_count);
    problem->may_hold_answer |= footprint_checksum(&watch->problem_memory) != watch->problem_sum;
    const bool has_changed_statics =
        history->has_untested_statics || statics_checksum(problem) != watch->statics_sum;
    history->has_untested_statics = is_brief && has_changed_statics;
    free(watch->problem_memory.items);
    return has_changed_statics;
}
