/* The memory of a problem: budget, placement and transfers. */
#ifndef PERFLAB_WORKER_PROBLEM_BUFFERS_H
#define PERFLAB_WORKER_PROBLEM_BUFFERS_H

#include "protocol/elements.h"
#include "util/number_text.h"
#include "worker/problem/problem.h"

/* The plugin's services. */
perflab_buffer *buffers_declare(perflab_case *c, const char *name, perflab_type type,
                                uint64_t count, uint32_t role);
void buffers_shape(perflab_case *c, perflab_buffer *seen, uint32_t rank, const uint64_t *sizes);
perflab_status buffers_allocate(perflab_case *c);
perflab_status buffers_scratch(perflab_case *c, uint64_t bytes, void **memory);
perflab_status buffers_zero_first(perflab_case *c, void *memory, uint64_t bytes);

/* What follows a buffer's name in a message: "[7]", or for a complex one "[3].imag". */
struct short_text element_name(const struct buffer *buffer, uint64_t index);

/* After setup: notes what the inputs hold. */
bool buffers_seal(struct problem *problem);
/* Gives the buffers their GPU side and uploads the inputs, unless that has been done. */
bool buffers_mirror(struct problem *problem);
void buffers_free_scratch(struct problem *problem);
void buffers_free(struct problem *problem);
/* Frees each block, and the list. */
void spans_free_all(struct spans *blocks);

/* A copy of some host memory, or NULL if there is no room to spare. Taking it back frees it. */
void *buffers_spare_copy(const void *memory, size_t bytes);
void buffers_take_back(void *memory, void *copy, size_t bytes);

/* These enqueue; the device's `wait` finishes them. */

/* Gives in-out, zeroed and filled data their starting values. */
bool buffers_reset(struct problem *problem);
/* The same, and then runs the variant's stage. */
bool buffers_restore(struct problem *problem);
/* The same, as the `restore` of a struct timed_work. */
bool problem_restore(void *problem);
/* Renews the copies in the variant's symbols: of its inputs, or else of its other buffers. */
bool buffers_copy_to_symbols(struct problem *problem, bool of_inputs);
bool buffers_upload(struct problem *problem);
/* Gives the GPU the values that every call starts from. */
bool buffers_mirror_input(struct problem *problem, const struct buffer *buffer);
/* Those of a timed transfer, or else all that verify sees. */
bool buffers_download(struct problem *problem, bool timed);

/* Whether timed transfers include it. */
bool crosses_bus(const struct problem *problem, const struct buffer *buffer);
uint64_t buffers_transfer_bytes(const struct problem *problem);
/* The share of a call's traffic in which a read of an input pairs with a write of an output. */
double buffers_copy_share(const struct problem *problem);
/* The share of the bytes that a call touches which it writes. */
double buffers_written_share(const struct problem *problem);
/* Whether one call cannot follow another without buffers_restore between them. */
bool buffers_need_restoring(const struct problem *problem);

/* What the running variant works on, or only what it writes. The caller frees `items`. */
struct spans buffers_spans(const struct problem *problem, bool written_only);

/* The side that the running variant works on. */
const struct guarded *buffer_side(const struct problem *problem, const struct buffer *buffer);

static inline bool is_read(const struct buffer *buffer)
{
    return buffer->role == PERFLAB_INPUT || buffer->role == PERFLAB_IN_OUT;
}

/* As against integers that may be indices, offsets or sizes. */
static inline bool is_plain_data(const struct buffer *buffer)
{
    return is_floating(buffer->seen.type) || buffer->is_random;
}

static inline bool has_mirror(const struct buffer *buffer)
{
    return !(buffer->flags & PERFLAB_HOST_ONLY);
}

static inline const struct guarded *upload_source(const struct buffer *buffer)
{
    return buffer->role == PERFLAB_IN_OUT ? &buffer->initial : &buffer->host;
}

static inline bool is_output(const struct buffer *buffer)
{
    return buffer->role == PERFLAB_OUTPUT || buffer->role == PERFLAB_GENERATED ||
           buffer->role == PERFLAB_ZEROED;
}

static inline bool is_zeroed(const struct buffer *buffer)
{
    return buffer->role == PERFLAB_ZEROED || buffer->is_zeroed_for_variant;
}

static inline bool is_poisoned(const struct buffer *buffer)
{
    return is_output(buffer) && !is_zeroed(buffer);
}

static inline bool is_written(const struct buffer *buffer)
{
    return is_output(buffer) || buffer->role == PERFLAB_IN_OUT;
}

#endif
