#include "worker/reference_run.h"

#include "worker/buffers.h"
#include "worker/device/threads.h"
#include "worker/kernel_files/kept_answers.h"
#include "worker/poison.h"
#include "worker/verify.h"

#include <stdlib.h>

_Static_assert((int)HOLE == (int)INTEGER_POISON, "the holes are a pattern for is_hole");

static void take_answer(const struct answer *answer)
{
    const struct buffer *output = (const struct buffer *)answer->output;
    device_cpu()->copy(answer->expected->host, answer->output->host, answer->output->bytes);
    for (uint64_t i = 0; answer->holes && i < answer->output->count; i++)
        ((unsigned char *)answer->holes->host)[i] = holds_poison(output, i) ? HOLE : 0;
}

static bool may_hide_answers(const struct answer *answer)
{
    return answer->holes && !is_floating(answer->output->type);
}

/* Any integer may be an answer, so a hole is one that keeps a second poison too. */
static bool confirm_holes(struct problem *problem, const struct workload *workload)
{
    bool is_needed = false;
    for (size_t a = 0; a < workload->answer_count; a++)
        is_needed |= may_hide_answers(&workload->answers[a]);
    if (!is_needed)
        return true;
    if (!poison_outputs_with(problem, SECOND_INTEGER_POISON) || !problem_run(problem) ||
        !verify_fetch_outputs(problem))
        return false;
    for (size_t a = 0; a < workload->answer_count; a++) {
        const struct answer *answer = &workload->answers[a];
        for (uint64_t i = 0; may_hide_answers(answer) && i < answer->output->count; i++)
            if (!holds_byte((const struct buffer *)answer->output, i, SECOND_INTEGER_POISON))
                ((unsigned char *)answer->holes->host)[i] = 0;
    }
    return true;
}

/* Every check but the comparison holds for a reference too. */
static bool run(struct problem *problem, struct gpu_address gpu)
{
    const struct workload *workload = problem->c.problem;
    const perflab_variant *variant = problem->loaded->reference;
    const struct device *device = device_for(variant, gpu);
    if (!device)
        return problem_stop(problem, STATUS_SKIPPED, "%s", device_error());
    const struct variant_spec spec = {
        .variant = variant, .threads = variant->flags & PERFLAB_SERIAL ? 1 : threads_all()};
    perflab_verdict verdict;
    if (!problem_enter(problem, device) || !verify_rearm(problem, GUARD_HUGE) ||
        !problem_choose(problem, &spec) || !problem_prepare(problem) || !poison_outputs(problem) ||
        !problem_run(problem) || !verify_judge(problem, &verdict))
        return false;
    for (size_t i = 0; i < workload->answer_count; i++)
        take_answer(&workload->answers[i]);
    return confirm_holes(problem, workload);
}

static bool run_and_keep(struct problem *problem, struct gpu_address gpu, const char *origin)
{
    const struct device *device = problem->device;
    const bool fine = run(problem, gpu);
    const bool is_skipped = problem->status == STATUS_SKIPPED;
    if (!fine) {
        char *cause = problem->message;
        problem->message =
            format_text("%s %s: %s", origin, is_skipped ? "cannot run" : "failed", cause);
        problem->status = is_skipped ? STATUS_SKIPPED : STATUS_ERROR;
        free(cause);
    }
    kept_answers_store(&problem->c,
                       fine         ? PERFLAB_OK
                       : is_skipped ? PERFLAB_DECLINED
                                    : PERFLAB_FAILED,
                       problem->message);
    problem->may_suit_fresh_worker = false;
    if (fine || is_skipped)
        problem_release(problem);
    if (!fine)
        return false;
    problem_clear_status(problem);
    return problem_enter(problem, device);
}

bool reference_provide(struct problem *problem, struct gpu_address gpu, bool *has_run)
{
    const perflab_variant *variant = problem->loaded->reference;
    if (!variant || ((const struct workload *)problem->c.problem)->has_answers)
        return true;
    char *origin = format_text("the reference, %s,", variant->name);
    bool is_recalled = false;
    bool fine =
        problem_heed(problem, kept_answers_recall(&problem->c, origin, &is_recalled), origin);
    if (fine && !is_recalled) {
        *has_run = true;
        fine = run_and_keep(problem, gpu, origin);
    }
    fine = fine && problem_heed(problem, workload_accept_answers(&problem->c, origin), origin);
    free(origin);
    return fine;
}
