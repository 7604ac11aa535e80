/* Spoils a right answer, to see whether the plugin's verify would notice. */
#include "worker/serve.h"

#include "util/memory.h"
#include "worker/device/threads.h"
#include "worker/numbers.h"
#include "worker/timing_warnings.h"
#include "worker/verify.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    RANDOM_PLACES = 3
};

static bool is_answer(const struct buffer *buffer, uint64_t index)
{
    return !(buffer->flags & PERFLAB_PARTLY_WRITTEN) || !holds_poison(buffer, index);
}

static double rms_of(const struct buffer *buffer)
{
    double squares = 0;
    uint64_t count = 0;
    for (uint64_t i = 0; i < buffer->seen.count; i++) {
        const double value = perflab_get(&buffer->seen, i);
        if (is_answer(buffer, i) && isfinite(value)) {
            squares += value * value;
            count++;
        }
    }
    return squares > 0 ? sqrt(squares / (double)count) : 1;
}

static void spoil(struct buffer *buffer, uint64_t index, double amount)
{
    const double value = perflab_get(&buffer->seen, index);
    /* Towards zero, and by a whole step, so that an integer stays in range and does change. */
    if (is_floating(buffer->seen.type))
        perflab_set(&buffer->seen, index, isfinite(value) ? value + amount : 0);
    else if (fabs(value) >= ceil(amount))
        perflab_set(&buffer->seen, index, value - copysign(ceil(amount), value));
    else
        perflab_set(&buffer->seen, index, value == 0 ? 1 : 0);
}

/* Spoils the answers in [first, end), asks verify, and puts them back. */
static bool notices(struct problem *problem, struct buffer *buffer, uint64_t first, uint64_t end,
                    double amount)
{
    const size_t size = type_bytes(buffer->seen.type);
    char *part = (char *)buffer->seen.host + first * size;
    void *saved = memcpy(allocate_zeroed(end - first, size), part, (end - first) * size);
    for (uint64_t i = first; i < end; i++)
        if (is_answer(buffer, i))
            spoil(buffer, i, amount);
    perflab_verdict verdict;
    const bool passed = problem_verify(problem, &verdict) && verdict.error <= verdict.tolerance;
    /* Failing outright is a way of noticing too. */
    problem->status = STATUS_OK;
    memcpy(part, saved, (end - first) * size);
    free(saved);
    return !passed;
}

/* The nearest answer at or after `index`, going round; `count` if there is none. */
static uint64_t answer_near(const struct buffer *buffer, uint64_t index, bool backwards)
{
    const uint64_t count = buffer->seen.count;
    for (uint64_t step = 0; step < count; step++) {
        const uint64_t at = (backwards ? index + count - step : index + step) % count;
        if (is_answer(buffer, at))
            return at;
    }
    return count;
}

/* Rounding alone is near 1% in these units. */
static bool is_coarse(const char *unit)
{
    return text_equal(unit, "bf16") || text_equal(unit, "tf32") || text_equal(unit, "f16");
}

static bool audit_buffer(struct problem *problem, struct buffer *buffer, perflab_coverage coverage)
{
    const uint64_t count = buffer->seen.count;
    if (answer_near(buffer, 0, false) == count)
        return true;
    const int percent = is_coarse(problem->c.unit) ? 100 : 1;
    const double amount = rms_of(buffer) * percent / 100;
    if (!notices(problem, buffer, 0, count, amount))
        return problem_stop(problem, STATUS_WRONG,
                            "verify still passes with all of %s off by %d%% of its RMS",
                            buffer->name, percent);
    uint64_t places[3 + RANDOM_PLACES] = {0, count - 1, count / 2};
    for (size_t i = 3; i < COUNT_OF(places); i++)
        places[i] = (uint64_t)(numbers_random(&problem->c, UINT32_MAX, i) * (double)count);
    for (size_t i = 0; coverage != PERFLAB_SAMPLED && i < COUNT_OF(places); i++) {
        const uint64_t at = answer_near(buffer, places[i], places[i] == count - 1);
        if (!notices(problem, buffer, at, at + 1, amount))
            return problem_stop(problem, STATUS_WRONG,
                                "verify still passes with %s[%" PRIu64 "] off by %d%% of the RMS, "
                                "which only coverage `sampled` may",
                                buffer->name, at, percent);
    }
    return true;
}

static void audit(struct session *session)
{
    struct problem *problem = session->problem;
    if (problem->c.flops + problem->c.bytes + problem->c.items == 0)
        problem_warn(problem, "setup declares no flops, bytes or items, so there will be no rates");
    /* The stopwatch finds work outside the stream, and waiting for the device. */
    if (problem->device->gpu && !stopwatch_start(&session->watch, problem, false, 0, INFINITY))
        return;
    if (!session_verify_again(session))
        return;
    warn_of_changed_mode(problem);
    threads_use(threads_all());
    for (size_t i = 0; i < problem->buffer_count; i++) {
        struct buffer *buffer = problem->buffers[i];
        if (is_written(buffer) && buffer->role != PERFLAB_GENERATED &&
            !audit_buffer(problem, buffer, session->verdict.coverage))
            return;
    }
    free(problem->message);
    problem->message = NULL;
}

json_t *serve_audit(struct session *session, const struct request *request)
{
    if (session_open(session, &request->one))
        audit(session);
    return session_close(session);
}
