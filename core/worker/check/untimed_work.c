/* From outside, a stage that computes before a call that copies looks like a stage that copies
 * before a call that computes. So beside leaving the call out, this looks into the variant's
 * memory, and compares times. docs/statements.md lists the signs. */
#include "worker/check/untimed_work.h"

#include "protocol/warning_codes.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/stats.h"
#include "worker/check/collect_work.h"
#include "worker/check/first_call.h"
#include "worker/check/memory_search.h"
#include "worker/check/other_inputs.h"
#include "worker/check/poison.h"
#include "worker/check/stage_work.h"
#include "worker/check/verify.h"
#include "worker/problem/buffers.h"
#include "worker/problem/numbers.h"

#include <malloc.h>
#include <stdlib.h>

/* Moving an element takes under this long, even through a transposition or a conversion; sorting
 * takes longer. The second is for allocating, or for waking a device. */
#define ELEMENT_SECONDS 30e-9
#define FIXED_SECONDS 100e-6
/* A CPU's stage that takes this many calls is nearly all of the job, and may only be a plain copy.
 */
#define MOST_CALLS_TO_BUILD 100.0
#define COPY_SECONDS 5e-9

/* A collect waits if it takes this long, plus this share of a call, and a pause makes it this many
 * times quicker. */
#define WAITING_SECONDS 5e-6
#define WAITING_SHARE 0.25
#define WAITING_FACTOR 3.0

/* Shorter times are not compared. */
#define CLOCK_SECONDS 1e-6
/* A sound collect that converts a type also hides the answer's order from a search. It takes less
 * than this many calls. */
#define REORDERING_FACTOR 2.0

enum {
    TIMED_PAIRS = 8
};

bool staging_takes_too_long(const struct problem *problem, double call_seconds)
{
    double read = 0, written = 0;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        read += is_read(buffer) ? (double)buffer->seen.count : 0;
        written += is_written(buffer) ? (double)buffer->seen.count : 0;
    }
    const bool must_copy = !problem->device->gpu &&
                           problem->instance->stage_seconds > MOST_CALLS_TO_BUILD * call_seconds;
    /* Stage may also clear a container for the answer. */
    const double to_stage =
        FIXED_SECONDS + (must_copy ? COPY_SECONDS : ELEMENT_SECONDS) * fmax(read, written);
    return problem->instance->stage_seconds > fmax(call_seconds, to_stage) ||
           problem->instance->collect_seconds >
               fmax(call_seconds, FIXED_SECONDS + ELEMENT_SECONDS * written);
}

struct test {
    struct problem *problem;
    double call_seconds;      /* as measured */
    double warm_call_seconds; /* the shortest of that and of those here */
    bool is_rearrangement;    /* an output holds an input's values, in another order */
    struct pieces pieces;
    bool has_fixed_answer; /* the answer to other inputs is right for the real ones */
    bool hides_results;    /* the call writes where no search reaches, as in a CUDA array */
    bool has_found;
};

/* The last call was on other inputs, so this one must change some memory. */
static bool call_and_find_results(struct test *test)
{
    struct problem *problem = test->problem;
    if (!problem->device->gpu)
        return problem_run(problem);
    uint64_t before = 0, after = 0;
    const bool fine = memory_checksum(problem, memory_of_variant(problem), &before) &&
                      problem_run(problem) && problem_wait(problem) &&
                      memory_checksum(problem, memory_of_variant(problem), &after);
    test->hides_results = before == after;
    return fine;
}

/* The variant's memory holds the answer to other inputs. */
static bool look_after_stage(struct test *test)
{
    struct problem *problem = test->problem;
    const bool fine = pieces_search(problem, memory_of_variant(problem), &test->pieces) &&
                      poison_outputs(problem) &&
                      pieces_search(problem, memory_of_variant(problem), &test->pieces) &&
                      call_and_find_results(test) && problem_finish_call(problem);
    test->has_found = fine && pieces_have_appeared(&test->pieces);
    return fine;
}

/* A stage that quantises or packs its inputs would be found too, so it must also be slow. */
static bool look_at_what_stage_writes(struct test *test)
{
    return test->problem->instance->stage_seconds <= test->call_seconds ||
           stage_does_work(test->problem, test->is_rearrangement, &test->has_found);
}

static bool look_for_reals_before_collect(struct test *test)
{
    return test->hides_results || collect_makes_reals(test->problem, &test->has_found);
}

static bool look_before_slow_collect(struct test *test)
{
    struct problem *problem = test->problem;
    return test->hides_results ||
           problem->instance->collect_seconds <= test->warm_call_seconds + CLOCK_SECONDS ||
           slow_collect_makes_values(problem, &test->has_found);
}

/* A rearrangement has its values from the start, so it is their order that the call must make. */
static bool look_for_order_before_collect(struct test *test)
{
    struct problem *problem = test->problem;
    if (test->hides_results || !test->is_rearrangement ||
        problem->instance->collect_seconds <=
            REORDERING_FACTOR * test->warm_call_seconds + CLOCK_SECONDS)
        return true;
    const bool fine = overwrite_answer(problem) &&
                      pieces_search(problem, memory_of_process(problem), &test->pieces) &&
                      call_on_poison(problem, INTEGER_POISON) && problem->device->wait() &&
                      pieces_search(problem, memory_of_process(problem), &test->pieces);
    /* A search that sees the process finds this test's own pieces. */
    test->has_found = fine && test->pieces.count > 0 && test->pieces.items[0].after > 0;
    for (size_t p = 0; p < test->pieces.count; p++)
        test->has_found &= test->pieces.items[p].after <= test->pieces.items[p].before;
    return fine;
}

static bool time_collect(struct test *test, double pause, double *shortest)
{
    struct problem *problem = test->problem;
    problem_restore_threads(problem);
    if (!poison_outputs(problem))
        return false;
    double start = seconds_now();
    if (!problem_run(problem))
        return false;
    test->warm_call_seconds = fmin(test->warm_call_seconds, seconds_now() - start);
    if (pause > 0)
        sleep_seconds(pause);
    start = seconds_now();
    const bool fine = problem_collect(problem);
    *shortest = fmin(*shortest, seconds_now() - start);
    return fine;
}

/* A collect that waits for a thread of the call's is far quicker after a pause, nearly every time.
 * One that only has a fast and a slow mode may be so once or twice. */
static bool pause_before_collect(struct test *test)
{
    struct problem *problem = test->problem;
    double at_once = INFINITY, later[TIMED_PAIRS];
    bool may_wait = !problem->device->gpu;
    for (int i = 0; may_wait && i < TIMED_PAIRS; i++) {
        if (!time_collect(test, 0, &at_once))
            return false;
        may_wait = at_once > WAITING_SECONDS + WAITING_SHARE * test->call_seconds;
        later[i] = INFINITY;
        if (may_wait && !time_collect(test, WAITING_FACTOR * at_once, &later[i]))
            return false;
    }
    test->has_found = may_wait && at_once > WAITING_FACTOR * median_of(later, TIMED_PAIRS);
    return true;
}

static bool change_inputs_before_collect(struct test *test)
{
    struct problem *problem = test->problem;
    struct other_inputs other = {0};
    const bool collected = call_on_poison(problem, INTEGER_POISON) && problem->device->wait() &&
                           inputs_change(problem, DRAW_MOVED, &other) &&
                           problem_finish_call(problem);
    const bool fine =
        inputs_put_back(problem, &other) && collected && verify_fetch_outputs(problem);
    test->has_found = fine && other.count && !verify_accepts(problem);
    return fine;
}

/* As when one key is sorted. Moving the data then gives the answer by right. */
static bool answer_is_an_input(const struct problem *problem)
{
    bool all = true;
    for (size_t o = 0; all && o < problem->buffer_count; o++) {
        const perflab_buffer *output = &problem->buffers[o]->seen;
        all = !is_written(problem->buffers[o]);
        for (size_t i = 0; !all && i < problem->buffer_count; i++) {
            const perflab_buffer input = starting_values(&problem->buffers[i]->seen);
            all = is_read(problem->buffers[i]) && input.bytes &&
                  memcmp(input.host, output->host,
                         input.bytes < output->bytes ? input.bytes : output->bytes) == 0;
        }
    }
    return all;
}

static bool answer_rearranges_an_input(const struct problem *problem)
{
    for (size_t o = 0; o < problem->buffer_count; o++)
        for (size_t i = 0; is_written(problem->buffers[o]) && i < problem->buffer_count; i++) {
            const perflab_buffer input = starting_values(&problem->buffers[i]->seen);
            if (is_read(problem->buffers[i]) &&
                is_rearrangement_of(&problem->buffers[o]->seen, &input))
                return true;
        }
    return false;
}

static bool leave_call_out(struct test *test)
{
    struct problem *problem = test->problem;
    if (!poison_outputs(problem))
        return false;
    problem->instance->needs_collect = true;
    const bool fine = verify_fetch_outputs(problem);
    test->has_found = fine && verify_accepts(problem) && !answer_is_an_input(problem);
    return fine;
}

static bool forget_and_leave_call_out(struct test *test)
{
    return test->has_fixed_answer || (overwrite_answer(test->problem) && leave_call_out(test));
}

/* Where no input changes the answer, only a new instance lacks it. That might be given the memory
 * of the old one, which the C library can overwrite and a GPU's driver cannot. */
static void test_new_instance(struct test *test, bool (*choose)(void *), void *context)
{
    struct problem *problem = test->problem;
    mallopt(M_PERTURB, INTEGER_POISON);
    problem_release(problem);
    bool fine = choose(context) && poison_outputs(problem);
    if (fine)
        problem->instance->mark = footprint_begin();
    fine = fine && problem_prepare(problem);
    for (size_t p = 0; p < test->pieces.count; p++)
        test->pieces.items[p].after = 0;
    fine = fine && pieces_search(problem, memory_of_variant(problem), &test->pieces);
    const bool is_from_setup = fine && pieces_have_appeared(&test->pieces);
    fine = fine && (is_from_setup || !is_staged(problem) || leave_call_out(test));
    mallopt(M_PERTURB, 0);
    if (is_from_setup || (fine && !test->has_found && !problem->instance->compiles_in_calls &&
                          first_call_does_most_work(problem, test->call_seconds, choose, context)))
        problem_warn(problem, WARNING_STALE_ANSWER);
}

void untimed_work_test(struct problem *problem, double call_seconds, bool (*choose)(void *),
                       void *context)
{
    /* The last may crash. */
    static bool (*const steps[])(struct test *) = {look_after_stage,
                                                   look_at_what_stage_writes,
                                                   pause_before_collect,
                                                   look_for_reals_before_collect,
                                                   look_before_slow_collect,
                                                   look_for_order_before_collect,
                                                   change_inputs_before_collect,
                                                   forget_and_leave_call_out};
    struct test test = {
        .problem = problem, .call_seconds = call_seconds, .warm_call_seconds = call_seconds};
    if (!verify_fetch_outputs(problem))
        return;
    test.is_rearrangement = answer_rearranges_an_input(problem);
    test.pieces = pieces_of_answer(problem);
    bool fine = overwrite_answer(problem) && verify_fetch_outputs(problem);
    test.has_fixed_answer = fine && verify_accepts(problem);
    problem_restore_threads(problem);
    for (size_t i = 0; fine && !test.has_found && is_staged(problem) && i < COUNT_OF(steps); i++)
        fine = steps[i](&test);
    if (fine && !test.has_found && test.has_fixed_answer && !problem->device->gpu)
        test_new_instance(&test, choose, context);
    if (test.has_found)
        problem_warn(problem, WARNING_UNTIMED_WORK);
}
