/* What setup declares must outlive it, in a language that may have no closures. So all the keys are
 * one function, which runs as a coroutine and pauses between them. */
#include "worker/engines/statements.h"

#include "util/clock.h"
#include "util/memory.h"
#include "worker/compile/activity.h"
#include "worker/compile/glue.h"
#include "worker/engines/coroutine.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

struct statements {
    const struct bound_variant *bound;
    glue_statements *function;
    struct coroutine *coroutine;
    enum statement_key key;
    unsigned repeats_left; /* of `run`, which follow each other with no pause */
    bool has_failed;
    /* For each bound name. */
    struct scalar *values;
    void **addresses;
    int64_t (*sizes)[MAX_RANK];
};

/* The time of the key that is running. It is not on the heap, where it would count as the variant's
 * memory: that is flushed before a cold call, and the checks look at how it changes. */
static struct {
    bool is_on;
    struct timespec start, end;
} timer;

/* The switches cost several times as much as reading the clock, so they are not timed. */
static void pause_between_keys(struct coroutine *coroutine)
{
    if (timer.is_on)
        clock_gettime(CLOCK_MONOTONIC, &timer.end);
    coroutine_pause(coroutine);
    if (timer.is_on)
        start_interval(&timer.start);
}

static int next_key(void *context)
{
    struct statements *statements = context;
    if (statements->repeats_left > 1)
        statements->repeats_left--;
    else
        pause_between_keys(statements->coroutine);
    return (int)statements->key;
}

static void run_all(void *context)
{
    struct statements *statements = context;
    statements->function(statements->addresses, (const int64_t(*)[MAX_RANK])statements->sizes,
                         next_key, exit_with_exception, statements);
}

struct statements *statements_new(const struct bound_variant *bound, void *library, perflab_case *c)
{
    const size_t count = bound->names.count;
    struct statements *statements = allocate_zeroed(1, sizeof *statements);
    *statements = (struct statements){.bound = bound,
                                      .function = dlsym(library, "perflab_statements"),
                                      .values = allocate_zeroed(count, sizeof(struct scalar)),
                                      .addresses = allocate_zeroed(count, sizeof(void *)),
                                      .sizes = allocate_zeroed(count, sizeof(int64_t[MAX_RANK])),
                                      .coroutine = coroutine_new(run_all, statements)};
    if (statements->coroutine && statements->function)
        return statements;
    (void)perflab_fail(c, "cannot run its statements: %s",
                       statements->function ? strerror(errno)
                                            : "they are missing from the compiled library");
    statements_free(statements);
    return NULL;
}

void put_fortran_sizes(int64_t sizes[MAX_RANK], const struct shape *shape, size_t rank)
{
    sizes[0] = (int64_t)shape_count(shape);
    for (size_t i = 0; rank > 1 && i < rank; i++)
        sizes[i] = (int64_t)shape->sizes[shape->is_column_major ? i : rank - 1 - i];
}

void statements_take_values(struct statements *statements, perflab_case *c)
{
    for (size_t i = 0; i < statements->bound->names.count; i++) {
        const struct bound_name *name = &statements->bound->names.items[i];
        const void *pointer = name->buffer              ? name->buffer->data
                              : name->use == USE_STREAM ? c->stream
                                                        : name->text;
        void *value = statements->addresses[i] = statements->values[i].bytes;
        if (name->use == USE_NUMBER)
            perflab_set(&(perflab_buffer){.host = value, .type = name->type}, 0, name->number);
        else
            memcpy(value, &pointer, sizeof pointer);
        if (name->buffer)
            put_fortran_sizes(statements->sizes[i], seen_shape(name->buffer),
                              seen_shape(name->buffer)->rank);
    }
}

static perflab_status fail(struct statements *statements, perflab_case *c, const struct entry *key)
{
    const struct place place = key ? key->place : statements->bound->variant->place;
    statements->has_failed = true;
    return perflab_fail(c, "%s:%d: %s: statements must not return; let them run to their end",
                        place.file, place.line, statement_keys[statements->key]);
}

perflab_status statements_run(struct statements *statements, perflab_case *c,
                              enum statement_key key)
{
    const struct entry *const *entries = statements->bound->variant->statements;
    if (statements->has_failed)
        return PERFLAB_FAILED;
    if (!entries[key] && key != KEY_SETUP && key != KEY_TEARDOWN)
        return PERFLAB_OK;
    /* What setup has made is destroyed after teardown. */
    const struct entry *entry = entries[key] ? entries[key] : entries[KEY_SETUP];
    note_statement(entry);
    statements->key = key;
    struct instance *instance = problem_of(c)->instance;
    statements->repeats_left = key == KEY_RUN ? instance->repeats : 0;
    timer.is_on = !c->gpu && (key == KEY_STAGE || key == KEY_RUN || key == KEY_COLLECT);
    const bool has_paused = coroutine_resume(statements->coroutine);
    if (timer.is_on)
        instance->inner_seconds = seconds_elapsed(timer.start, timer.end);
    /* The call is next, and a crash in a `call` must not be blamed on stage. */
    if (key == KEY_STAGE && !c->gpu)
        note_statement(entries[KEY_RUN]);
    return has_paused || key == KEY_TEARDOWN ? PERFLAB_OK : fail(statements, c, entry);
}

double statements_result(const struct statements *statements)
{
    double result = 0;
    for (size_t i = 0; i < statements->bound->names.count; i++)
        if (statements->bound->names.items[i].is_result)
            memcpy(&result, statements->values[i].bytes, sizeof result);
    return result;
}

struct span statements_stack(const struct statements *statements)
{
    return coroutine_frames(statements->coroutine);
}

void statements_free(struct statements *statements)
{
    if (!statements)
        return;
    note_statement(NULL);
    coroutine_free(statements->coroutine);
    free(statements->values);
    free(statements->addresses);
    free(statements->sizes);
    free(statements);
}
