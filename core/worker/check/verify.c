#include "worker/check/verify.h"

#include "util/memory.h"
#include "util/strbuf.h"
#include "worker/check/poison.h"
#include "worker/check/sensitivity.h"
#include "worker/compile/activity.h"
#include "worker/device/cpu/threads.h"
#include "worker/device/element_loops.h"
#include "worker/engines/workload.h"
#include "worker/problem/buffers.h"

#include <math.h>
#include <stdlib.h>

#define NOWHERE UINT64_MAX

static bool intact(struct problem *problem, const struct guarded *guarded, const char *name)
{
    const enum breach breach = guard_inspect(guarded);
    if (breach == BREACH_UNKNOWN)
        return problem_device_failed(problem);
    return breach == BREACH_NONE ||
           problem_stop(problem, STATUS_WRONG, "wrote %s of %s, into its guard zone",
                        breach == BREACH_PAST ? "past the end" : "before the start", name);
}

static bool guards_intact(struct problem *problem)
{
    bool fine = true;
    for (size_t i = 0; fine && i < problem->buffer_count; i++)
        fine =
            intact(problem, buffer_side(problem, problem->buffers[i]), problem->buffers[i]->name);
    for (size_t i = 0; fine && i < problem->instance->scratch_count; i++)
        fine = intact(problem, &problem->instance->scratch[i], "scratch memory");
    return fine;
}

bool verify_rearm(struct problem *problem, enum guard_pattern pattern)
{
    bool fine = guards_intact(problem);
    for (size_t i = 0; fine && i < problem->buffer_count; i++)
        fine = guard_arm((struct guarded *)buffer_side(problem, problem->buffers[i]), pattern);
    for (size_t i = 0; fine && i < problem->instance->scratch_count; i++)
        fine = guard_arm(&problem->instance->scratch[i], pattern);
    return fine || problem_device_failed(problem);
}

static bool inputs_unchanged(struct problem *problem)
{
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const struct guarded *side = buffer_side(problem, buffer);
        uint64_t sum = 0;
        if (buffer->role != PERFLAB_INPUT)
            continue;
        if (!side->device->checksum(guard_data(side), side->bytes, &sum))
            return problem_device_failed(problem);
        if (sum != buffer->checksum)
            return problem_stop(problem, STATUS_WRONG, "changed its input %s", buffer->name);
    }
    return true;
}

bool verify_nothing_else_touched(struct problem *problem)
{
    return guards_intact(problem) && inputs_unchanged(problem);
}

/* Branch-free, so that it runs at the speed of memory. */
static bool has_nan(const double *values, size_t length)
{
    double count = 0;
#pragma omp simd reduction(+ : count)
    for (size_t i = 0; i < length; i++)
        count += isunordered(values[i], values[i]) ? 1.0 : 0.0;
    return count > 0;
}

/* In a partly written output, a reference marks with a NaN what may hold anything. */
static uint64_t first_nan(const struct buffer *buffer, bool is_reference)
{
    const uint64_t count = buffer->answer_count;
    const bool may_keep_poison = buffer->flags & PERFLAB_PARTLY_WRITTEN;
    const unsigned char *mask = buffer->mask ? buffer->mask->host : NULL;
    const bool may_be_nan = (buffer->flags & PERFLAB_MAY_BE_NAN) || (mask && is_reference);
    uint64_t found = NOWHERE;
#pragma omp parallel for schedule(static) reduction(min : found) if (count > WORTH_THREADS)
    for (uint64_t first = 0; first < count; first += ELEMENT_BLOCK) {
        double values[ELEMENT_BLOCK];
        const size_t length = block_length(first, count);
        elements_to_doubles(&buffer->seen, first, length, values);
        if (!has_nan(values, length))
            continue;
        for (uint64_t i = first; i < first + length && found == NOWHERE; i++)
            if (isnan(values[i - first]) && !(mask && mask[i]) &&
                !(holds_poison(buffer, i) ? may_keep_poison : may_be_nan))
                found = i;
    }
    return found;
}

/* A NaN that is added to stays the same NaN, so an accumulated output looks unwritten. */
static bool report_unwritten(struct problem *problem, const struct buffer *buffer, uint64_t index)
{
    struct strbuf hints = {0};
    if (!is_plugins_variant(problem) && is_floating(buffer->seen.type))
        strbuf_format(&hints,
                      "; if the variant adds to this output, give it zeroed = %s, or declare the "
                      "buffer in-out",
                      buffer->name);
    if (!is_plugins_variant(problem) && index == 0)
        strbuf_add(&hints,
                   "; if it stores its result elsewhere, copy that to the output in collect");
    else if (workload_of(problem) && index > 0)
        strbuf_add(&hints,
                   "; if the element is not part of the result, declare the buffer partly-written");
    problem_stop(problem, STATUS_WRONG, "left %s%s unwritten%s", buffer->name,
                 element_name(buffer, index).text, strbuf_text(&hints));
    strbuf_free(&hints);
    return false;
}

static bool floats_written(struct problem *problem, const struct buffer *buffer)
{
    const uint64_t index = first_nan(buffer, problem->c.variant == problem->loaded->reference);
    if (index == NOWHERE)
        return true;
    if (holds_poison(buffer, index))
        return report_unwritten(problem, buffer, index);
    if (workload_of(problem) && !is_poisoned(buffer))
        return problem_stop(problem, STATUS_WRONG,
                            "%s%s is NaN; if the inputs need a range or a structure, give them a "
                            "fill or an init, and if a NaN is right, declare it may-be-nan",
                            buffer->name, element_name(buffer, index).text);
    if (!is_plugins_variant(problem))
        return problem_stop(
            problem, STATUS_WRONG,
            "%s%s is NaN; if the variant reads its old value, give it zeroed = %s%s", buffer->name,
            element_name(buffer, index).text, buffer->name,
            problem->loaded->variant_count ? "" : ", and if a NaN is right, declare it may-be-nan");
    return problem_stop(problem, STATUS_WRONG,
                        "%s%s is NaN; if that is right, declare %s with PERFLAB_MAY_BE_NAN",
                        buffer->name, element_name(buffer, index).text, buffer->name);
}

/* A bit for each element that holds the poison; NULL if none does. */
static unsigned char *find_suspects(const struct buffer *buffer)
{
    unsigned char *suspects = NULL;
    for (uint64_t i = 0; i < buffer->answer_count; i++) {
        if (!holds_byte(buffer, i, INTEGER_POISON))
            continue;
        suspects = suspects ? suspects : allocate_zeroed(buffer->seen.count / 8 + 1, 1);
        suspects[i / 8] |= 1U << i % 8;
    }
    return suspects;
}

bool verify_fetch_outputs(struct problem *problem)
{
    const bool fine =
        problem_finish_call(problem) && buffers_download(problem, false) && problem->device->wait();
    if (fine)
        note_statement(NULL);
    threads_use(threads_all());
    return fine || problem_device_failed(problem);
}

static bool run_on_poison(struct problem *problem, int integer_poison)
{
    return call_on_poison(problem, integer_poison) && verify_fetch_outputs(problem);
}

static bool integers_written(struct problem *problem, const struct buffer *buffer)
{
    if (!is_poisoned(buffer) || (buffer->flags & PERFLAB_PARTLY_WRITTEN))
        return true;
    unsigned char *suspects = find_suspects(buffer);
    if (!suspects)
        return true;
    bool fine = run_on_poison(problem, SECOND_INTEGER_POISON);
    for (uint64_t i = 0; fine && i < buffer->answer_count; i++)
        if ((suspects[i / 8] >> i % 8 & 1) && holds_byte(buffer, i, SECOND_INTEGER_POISON))
            fine = report_unwritten(problem, buffer, i);
    free(suspects);
    return fine && run_on_poison(problem, INTEGER_POISON);
}

static bool spares_what_the_reference_does(struct problem *problem, const struct buffer *buffer)
{
    const unsigned char *mask = buffer->mask ? buffer->mask->host : NULL;
    for (uint64_t i = 0; mask && i < buffer->answer_count; i++)
        if (mask[i] == MASK_UNWRITTEN &&
            !(is_zeroed(buffer) ? perflab_get(&buffer->seen, i) == 0 : holds_poison(buffer, i)))
            return problem_stop(problem, STATUS_WRONG,
                                "wrote %g to %s%s, which the reference does not write; if any "
                                "value is allowed there, make the reference write a NaN",
                                perflab_get(&buffer->seen, i), buffer->name,
                                element_name(buffer, i).text);
    return true;
}

static bool outputs_written(struct problem *problem)
{
    bool fine = true;
    for (size_t i = 0; fine && i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        if (is_written(buffer))
            fine = (is_floating(buffer->seen.type) ? floats_written(problem, buffer)
                                                   : integers_written(problem, buffer)) &&
                   spares_what_the_reference_does(problem, buffer);
    }
    return fine;
}

static bool is_within(const perflab_verdict *verdict)
{
    return verdict->error <= verdict->tolerance;
}

/* The output that the verdict is on, or else the one with the worst element; NULL if none. */
static const struct buffer *most_to_blame(const struct problem *problem,
                                          const perflab_verdict *verdict)
{
    const struct buffer *blamed = NULL;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        if (buffer->verdict.coverage && !verdict_is_worse(verdict, &buffer->verdict))
            return buffer;
        const double error = blamed ? blamed->worst.error : 0;
        if (!isnan(error) && !(buffer->worst.error <= error))
            blamed = buffer;
    }
    return blamed;
}

static bool within_tolerance(struct problem *problem, const perflab_verdict *verdict)
{
    if (is_within(verdict))
        return true;
    problem->result.has_missed_tolerance = true;
    if (!sensitivity_request(problem))
        return false;
    const struct buffer *blamed = most_to_blame(problem, verdict);
    char *example = NULL;
    /* A double cannot tell every two integers of 64 bits apart. */
    if (blamed && blamed->worst.error != 0 && blamed->worst.value == blamed->worst.reference) {
        example = format_text(", at worst in %s%s", blamed->name,
                              element_name(blamed, blamed->worst.index).text);
    } else if (blamed && blamed->worst.error != 0) {
        const struct worst_element *worst = &blamed->worst;
        const perflab_type type = blamed->seen.type;
        const int digits = is_floating(type) && element_type(type)->bits <= 32 ? 9 : 17;
        example = format_text("; at worst, %s%s is %.*g, not %.*g", blamed->name,
                              element_name(blamed, worst->index).text, digits, worst->value, digits,
                              worst->reference);
    } else if (blamed) {
        example = format_text(", in %s", blamed->name);
    }
    const char *explanation = blamed ? blamed->explanation : NULL;
    problem_stop(problem, STATUS_WRONG, "its error of %.3g exceeds the tolerance of %.3g%s%s%s",
                 verdict->error, verdict->tolerance, example ? example : "",
                 explanation ? ". " : "", explanation ? explanation : "");
    free(example);
    return false;
}

static void keep_worst_verdicts(struct problem *problem)
{
    for (size_t i = 0; i < problem->buffer_count; i++) {
        struct buffer *buffer = problem->buffers[i];
        if (!buffer->worst_verdict.coverage ||
            verdict_is_worse(&buffer->verdict, &buffer->worst_verdict))
            buffer->worst_verdict = buffer->verdict;
    }
}

bool verify_call(struct problem *problem, perflab_verdict *verdict)
{
    *verdict = (perflab_verdict){0};
    /* Verify comes first, so that a wrong case has an error figure too, but its verdict is applied
     * last. */
    const bool fine = verify_fetch_outputs(problem) && problem_verify(problem, verdict) &&
                      verify_nothing_else_touched(problem) && outputs_written(problem) &&
                      within_tolerance(problem, verdict);
    if (problem->result.status == STATUS_WRONG && problem->instance->overwritten_input)
        problem_reword(problem,
                       "%s. Its setup writes to the input %s, which is restored before the call; "
                       "use scratch for a changed copy",
                       problem->result.message, problem->instance->overwritten_input);
    if (verdict->coverage)
        keep_worst_verdicts(problem);
    problem_restore_threads(problem);
    return fine;
}

bool verify_accepts(struct problem *problem)
{
    perflab_verdict verdict;
    threads_use(threads_all());
    const bool passed = problem_verify(problem, &verdict) && is_within(&verdict);
    /* A verify that fails with an error has noticed the fault too. */
    problem->result.status = STATUS_OK;
    free(problem->result.message);
    problem->result.message = NULL;
    return passed;
}

bool verify_output_checksum(struct problem *problem, uint64_t *sum)
{
    bool fine = problem_finish_call(problem);
    *sum = 0;
    for (size_t i = 0; fine && i < problem->buffer_count; i++) {
        const struct guarded *side = buffer_side(problem, problem->buffers[i]);
        uint64_t part = 0;
        if (is_written(problem->buffers[i]))
            fine = side->device->checksum(guard_data(side), side->bytes, &part);
        *sum = 31 * *sum + part;
    }
    return fine || problem_device_failed(problem);
}

void verify_remember(struct problem *problem, uint64_t sum)
{
    problem->verified.variant = problem->c.variant;
    problem->verified.sum = sum;
}

bool verify_remembers(const struct problem *problem, uint64_t sum)
{
    return problem->verified.variant == problem->c.variant && problem->verified.sum == sum;
}
