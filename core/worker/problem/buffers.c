#include "worker/problem/buffers.h"

#include "util/memory.h"
#include "util/number_text.h"
#include "worker/problem/pinning.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The rest is for libraries, page tables and everything else on the machine. */
#define USABLE_SHARE 0.95

enum {
    SURELY_FREE_BYTES = 1 << 20,
    KNOWN_FLAGS = PERFLAB_RESIDENT | PERFLAB_PARTLY_WRITTEN | PERFLAB_HOST_ONLY |
                  PERFLAB_MAY_BE_NAN | PERFLAB_COMPLEX | PERFLAB_COLUMN_MAJOR
};

perflab_buffer *buffers_declare(perflab_case *c, const char *name, perflab_type type,
                                uint64_t count, uint32_t role)
{
    struct problem *problem = problem_of(c);
    if (part_type(type) != type)
        return buffers_declare(c, name, part_type(type), perflab_times(2, count),
                               role | PERFLAB_COMPLEX);
    struct buffer *buffer = allocate_zeroed(1, sizeof *buffer);
    *buffer = (struct buffer){
        .seen = {.count = count, .bytes = perflab_times(count, type_bytes(type)), .type = type},
        .name = copy_text(name ? name : ""),
        .answer_count = count,
        .role = role & PERFLAB_ROLE_MASK,
        .flags = role & ~(uint32_t)PERFLAB_ROLE_MASK,
    };
    for (size_t i = 0; i < problem->buffer_count; i++)
        if (text_equal(problem->buffers[i]->name, buffer->name))
            problem_stop(problem, STATUS_ERROR, "two buffers are called %s", buffer->name);
    *APPEND(problem->buffers, problem->buffer_count) = buffer;
    if (problem->allocated)
        problem_stop(problem, STATUS_ERROR, "%s is declared after perflab_allocate", buffer->name);
    if (!type_bytes(type) || buffer->role < PERFLAB_INPUT || buffer->role > PERFLAB_ZEROED ||
        (buffer->flags & ~(uint32_t)KNOWN_FLAGS))
        problem_stop(problem, STATUS_ERROR, "%s has no valid type or role", buffer->name);
    if ((buffer->flags & PERFLAB_COMPLEX) &&
        (!complex_type(type) || (count % 2 && count < UINT64_MAX)))
        problem_stop(problem, STATUS_ERROR, "%s is complex, but holds no pairs of f32 or f64",
                     buffer->name);
    return &buffer->seen;
}

void buffers_shape(perflab_case *c, perflab_buffer *seen, uint32_t rank, const uint64_t *sizes)
{
    struct buffer *buffer = (struct buffer *)seen;
    uint64_t count = lanes_of(seen);
    for (buffer->rank = 0; buffer->rank < rank && buffer->rank < MAX_RANK; buffer->rank++)
        count = perflab_times(count, buffer->sizes[buffer->rank] = sizes[buffer->rank]);
    if (rank < 1 || rank > MAX_RANK || count != seen->count)
        problem_stop(problem_of(c), STATUS_ERROR,
                     "the shape of %s must have 1 to %d sizes, whose product is its count",
                     buffer->name, MAX_RANK);
}

struct short_text element_name(const struct buffer *buffer, uint64_t index)
{
    struct short_text name;
    const uint64_t lanes = lanes_of(&buffer->seen);
    snprintf(name.text, sizeof name.text, "[%" PRIu64 "]%s", index / lanes,
             lanes == 1  ? ""
             : index % 2 ? ".imag"
                         : ".real");
    return name;
}

/* As a double, because a sum of sizes that have stuck at their limit must not wrap. */
static double bytes_needed(const struct problem *problem, const struct device *device)
{
    double total = 0;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        if (!device->gpu || has_mirror(buffer))
            total += (double)buffer->seen.bytes * (buffer->role == PERFLAB_IN_OUT ? 2 : 1);
    }
    return total;
}

/* `held` is what the case already has on that device, and so is no longer free. */
static bool fits(struct problem *problem, const struct device *device, double more, double held)
{
    const double needed = held + more;
    const double available = held + floor(USABLE_SHARE * (double)device->free_bytes());
    const bool capped = problem->max_memory && (double)problem->max_memory < available;
    const double budget = capped ? (double)problem->max_memory : available;
    problem->result.may_suit_fresh_worker |= needed > budget && !capped;
    return needed <= budget ||
           problem_stop(problem, STATUS_SKIPPED,
                        "needs %s%.0f bytes (%s) of %s memory; %.0f (%s) %s",
                        needed >= 0x1p64 ? "over " : "", needed, si_text(needed, "B").text,
                        !device->gpu          ? "host"
                        : device->gpu->is_cpu ? "device"
                                              : "GPU",
                        budget, si_text(budget, "B").text,
                        capped ? "are free under max-memory" : "are free");
}

static bool all_fit(struct problem *problem, const struct device *device)
{
    return fits(problem, device, bytes_needed(problem, device), 0);
}

static bool open_or_skip(struct problem *problem, struct guarded *guarded,
                         const struct device *device, size_t bytes, size_t number)
{
    return guard_open(guarded, device, bytes, (unsigned)number) ||
           problem_needs_fresh_worker(problem, device_error());
}

static bool place_on_host(struct problem *problem, struct buffer *buffer, size_t number)
{
    const struct device *cpu = device_cpu();
    if (!open_or_skip(problem, &buffer->host, cpu, buffer->seen.bytes, number) ||
        (buffer->role == PERFLAB_IN_OUT &&
         !open_or_skip(problem, &buffer->initial, cpu, buffer->seen.bytes, number + 1)))
        return false;
    buffer->seen.host = guard_data(&buffer->host);
    buffer->seen.initial = guard_data(&buffer->initial);
    /* Scratch is touched first by whoever uses it, and costs nothing until then. */
    return buffer->role == PERFLAB_SCRATCH || cpu->fill(buffer->seen.host, 0, buffer->seen.bytes);
}

static perflab_status as_plugin_status(const struct problem *problem)
{
    return problem->result.status == STATUS_OK        ? PERFLAB_OK
           : problem->result.status == STATUS_SKIPPED ? PERFLAB_DECLINED
                                                      : PERFLAB_FAILED;
}

perflab_status buffers_allocate(perflab_case *c)
{
    struct problem *problem = problem_of(c);
    if (problem->allocated || problem->stage != STAGE_SETUP)
        problem_stop(problem, STATUS_ERROR, "perflab_allocate may be called only once, in setup");
    problem->allocated = true;
    if (problem->stops_at_allocate)
        return PERFLAB_DECLINED;
    bool fine = problem->result.status == STATUS_OK &&
                (!problem->device->gpu || all_fit(problem, problem->device)) &&
                all_fit(problem, device_cpu());
    for (size_t i = 0; fine && i < problem->buffer_count; i++)
        fine = place_on_host(problem, problem->buffers[i], i);
    return as_plugin_status(problem);
}

perflab_status buffers_scratch(perflab_case *c, uint64_t bytes, void **memory)
{
    struct problem *problem = problem_of(c);
    *memory = NULL;
    if (problem->stage != STAGE_PREPARE) {
        problem_stop(problem, STATUS_ERROR, "perflab_scratch may be called only in prepare");
        return PERFLAB_FAILED;
    }
    double held = bytes_needed(problem, problem->device);
    for (size_t i = 0; i < problem->instance->scratch_count; i++)
        held += (double)problem->instance->scratch[i].bytes;
    if (fits(problem, problem->device, (double)bytes, held)) {
        struct guarded *guarded =
            APPEND(problem->instance->scratch, problem->instance->scratch_count);
        open_or_skip(problem, guarded, problem->device, bytes,
                     problem->buffer_count + problem->instance->scratch_count);
        *memory = guard_data(guarded);
        if (*memory && problem->instance->choice.fill_pattern &&
            !(problem->device->fill(*memory, problem->instance->choice.fill_pattern, bytes) &&
              problem->device->wait()))
            problem_device_failed(problem);
    }
    return as_plugin_status(problem);
}

static bool lies_in(const struct guarded *guarded, const void *memory, uint64_t bytes)
{
    const uintptr_t offset = (uintptr_t)memory - (uintptr_t)guard_data(guarded);
    return offset <= guarded->bytes && bytes <= guarded->bytes - offset;
}

static bool note_zeroed(struct problem *problem, void *memory, uint64_t bytes)
{
    struct instance *instance = problem->instance;
    bool is_scratch = false;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        struct buffer *buffer = problem->buffers[i];
        const struct guarded *side = buffer_side(problem, buffer);
        if (side->device != problem->device || !lies_in(side, memory, bytes))
            continue;
        if (is_output(buffer) && bytes == side->bytes)
            return buffer->is_zeroed_for_variant = true;
        is_scratch |= buffer->role == PERFLAB_SCRATCH;
    }
    for (size_t i = 0; i < instance->scratch_count; i++)
        is_scratch |= lies_in(&instance->scratch[i], memory, bytes);
    if (is_scratch)
        *APPEND(instance->refills, instance->refill_count) = (struct refill){{memory, bytes}, NULL};
    return is_scratch;
}

perflab_status buffers_zero_first(perflab_case *c, void *memory, uint64_t bytes)
{
    struct problem *problem = problem_of(c);
    if (problem->stage != STAGE_PREPARE || !note_zeroed(problem, memory, bytes))
        problem_stop(problem, STATUS_ERROR,
                     "perflab_zero_first takes, in prepare, scratch or the whole of an output");
    return as_plugin_status(problem);
}

/* One input of zeros can be meant, as an accumulator is. All of them is a forgotten fill, even
 * beside indices, which are wide integers that perflab_fill did not make. */
static bool has_only_zero_inputs(const struct problem *problem)
{
    bool has_input = false;
    bool has_in_out = false;
    bool has_integers = false;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const perflab_buffer *seen = &buffer->seen;
        const char *bytes = seen->host;
        if (!is_read(buffer) || seen->bytes == 0)
            continue;
        const bool is_zero = bytes[0] == 0 && memcmp(bytes, bytes + 1, seen->bytes - 1) == 0;
        if (!is_zero && (is_plain_data(buffer) || type_bytes(seen->type) <= 2))
            return false;
        has_integers |= !is_zero;
        has_input |= is_zero && is_floating(seen->type) && buffer->role == PERFLAB_INPUT;
        has_in_out |= is_zero && is_floating(seen->type) && buffer->role == PERFLAB_IN_OUT;
    }
    return has_input || (has_in_out && !has_integers);
}

bool buffers_seal(struct problem *problem)
{
    const struct device *cpu = device_cpu();
    if (has_only_zero_inputs(problem))
        problem_warn(problem, "the inputs are all zero, which can run faster than real data and "
                              "hide wrong indexing; fill them with random values");
    for (size_t i = 0; i < problem->buffer_count; i++) {
        struct buffer *buffer = problem->buffers[i];
        if (is_read(buffer))
            cpu->checksum(buffer->seen.host, buffer->seen.bytes, &buffer->checksum);
        if (buffer->role == PERFLAB_IN_OUT)
            cpu->copy(guard_data(&buffer->initial), buffer->seen.host, buffer->seen.bytes);
        if (guard_inspect(&buffer->host) != BREACH_NONE)
            return problem_stop(problem, STATUS_ERROR, "setup wrote outside %s", buffer->name);
    }
    return true;
}

static bool place_on_gpu(struct problem *problem, struct buffer *buffer, size_t number)
{
    const struct device *gpu = problem->device;
    const size_t bytes = buffer->seen.bytes;
    const bool in_out = buffer->role == PERFLAB_IN_OUT;
    if (!open_or_skip(problem, &buffer->mirror, gpu, bytes, number) ||
        (in_out && !open_or_skip(problem, &buffer->initial_mirror, gpu, bytes, number)))
        return false;
    buffer->seen.device = guard_data(&buffer->mirror);
    return !is_read(buffer) || buffers_mirror_input(problem, buffer);
}

bool buffers_mirror(struct problem *problem)
{
    for (size_t i = 0; problem->device->gpu->lacks_f64 && i < problem->buffer_count; i++)
        if (has_mirror(problem->buffers[i]) && problem->buffers[i]->seen.type == PERFLAB_F64)
            return problem_stop(problem, STATUS_SKIPPED, NO_F64);
    if (!problem->mirrored && !all_fit(problem, problem->device))
        return false;
    pinning_apply(problem);
    for (size_t i = 0; i < problem->buffer_count; i++) {
        struct buffer *buffer = problem->buffers[i];
        if (has_mirror(buffer) && !buffer->seen.device && !place_on_gpu(problem, buffer, i))
            return false;
    }
    problem->mirrored = true;
    return true;
}

void buffers_free_scratch(struct problem *problem)
{
    for (size_t i = 0; i < problem->instance->scratch_count; i++) {
        struct guarded *scratch = &problem->instance->scratch[i];
        /* A GPU hands freed memory out again as it is. */
        if (problem->instance->choice.fill_pattern && scratch->base && scratch->device->gpu &&
            scratch->device->fill(scratch->base, 0, guard_extent(scratch)))
            scratch->device->wait();
        guard_close(scratch);
    }
    free(problem->instance->scratch);
    free(problem->instance->refills);
    for (size_t i = 0; i < problem->buffer_count; i++)
        problem->buffers[i]->is_zeroed_for_variant = false;
}

void buffers_free(struct problem *problem)
{
    for (size_t i = 0; i < problem->buffer_count; i++) {
        struct buffer *buffer = problem->buffers[i];
        pinning_drop_staging(buffer);
        guard_close(&buffer->mirror);
        guard_close(&buffer->initial_mirror);
        guard_close(&buffer->host);
        guard_close(&buffer->initial);
        free(buffer->name);
        free(buffer->explanation);
        free(buffer);
    }
    free(problem->buffers);
}

void spans_free_all(struct spans *blocks)
{
    for (size_t i = 0; i < blocks->count; i++)
        free(blocks->items[i].data);
    free(blocks->items);
}

void *buffers_spare_copy(const void *memory, size_t bytes)
{
    const struct device *cpu = device_cpu();
    const bool fits = bytes < SURELY_FREE_BYTES || bytes < cpu->free_bytes() / 2;
    void *copy = fits ? cpu->allocate(bytes) : NULL;
    if (copy)
        cpu->copy(copy, memory, bytes);
    return copy;
}

void buffers_take_back(void *memory, void *copy, size_t bytes)
{
    device_cpu()->copy(memory, copy, bytes);
    device_cpu()->release(copy, bytes);
}
