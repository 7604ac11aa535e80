#include "worker/check/reference_run.h"

#include "worker/check/poison.h"
#include "worker/check/verify.h"
#include "worker/device/backends.h"
#include "worker/device/cpu/threads.h"
#include "worker/engines/answers.h"
#include "worker/engines/engines.h"

#include <stdlib.h>

static void take_answer(const struct answer *answer)
{
    const struct buffer *output = (const struct buffer *)answer->output;
    device_cpu()->copy(answer->expected->host, answer->output->host, answer->output->bytes);
    for (uint64_t i = 0; answer->mask && i < answer->output->count; i++)
        ((unsigned char *)answer->mask->host)[i] = holds_poison(output, i) ? MASK_UNWRITTEN : 0;
}

static bool may_hide_answers(const struct answer *answer)
{
    return answer->mask && !is_floating(answer->output->type);
}

/* Any integer may be an answer, so an unwritten one is one that keeps a second poison too. */
static bool confirm_masks(struct problem *problem, const struct workload *workload)
{
    bool is_needed = false;
    for (size_t a = 0; a < workload->answer_count; a++)
        is_needed |= may_hide_answers(&workload->answers[a]);
    if (!is_needed)
        return true;
    if (!call_on_poison(problem, SECOND_INTEGER_POISON) || !verify_fetch_outputs(problem))
        return false;
    for (size_t a = 0; a < workload->answer_count; a++) {
        const struct answer *answer = &workload->answers[a];
        for (uint64_t i = 0; may_hide_answers(answer) && i < answer->output->count; i++)
            if (!holds_byte((const struct buffer *)answer->output, i, SECOND_INTEGER_POISON))
                ((unsigned char *)answer->mask->host)[i] = 0;
    }
    return true;
}

static bool call_variant(struct reference_run *run)
{
    struct problem *problem = run->problem;
    const perflab_variant *variant = problem->loaded->reference;
    const struct variant_choice choice = variant_choice_of(
        problem->loaded, variant,
        &(struct case_request){.threads = variant->flags & PERFLAB_SERIAL ? 1 : threads_all()});
    problem_release(problem);
    if (!verify_rearm(problem, GUARD_HUGE) || !problem_choose(problem, &choice))
        return false;
    run->has_run = true;
    return problem_prepare(problem) && poison_outputs(problem) && problem_run(problem);
}

bool reference_call(struct reference_run *run)
{
    struct problem *problem = run->problem;
    if (!problem->loaded->reference)
        return problem_check_status(problem, answers_repeat_command(&problem->c), "the command");
    return call_variant(run) && verify_fetch_outputs(problem) && verify_rearm(problem, GUARD_HUGE);
}

/* Every check but the comparison holds for a reference too. */
static bool compute_answers(struct reference_run *run)
{
    const struct workload *workload = run->problem->c.problem;
    perflab_verdict verdict;
    if (!call_variant(run) || !verify_call(run->problem, &verdict))
        return false;
    for (size_t i = 0; i < workload->answer_count; i++)
        take_answer(&workload->answers[i]);
    return confirm_masks(run->problem, workload);
}

static char *origin_of(const struct problem *problem)
{
    const perflab_variant *variant = problem->loaded->reference;
    return variant ? format_text("the reference, %s,", variant->name)
                   : format_text("the reference command");
}

static bool enter_reference_device(struct reference_run *run)
{
    const perflab_variant *variant = run->problem->loaded->reference;
    const struct device *device = variant ? device_for(variant, run->gpu) : device_cpu();
    return device ? problem_enter(run->problem, device)
                  : problem_stop(run->problem, STATUS_SKIPPED, "%s", device_error());
}

static bool compute_and_keep(struct reference_run *run, const struct cached_data *data,
                             bool (*compute)(struct reference_run *run), const char *origin)
{
    struct problem *problem = run->problem;
    const struct device *device = problem->device;
    const bool fine = enter_reference_device(run) && compute(run);
    const bool is_skipped = problem->result.status == STATUS_SKIPPED;
    if (!fine) {
        problem_reword(problem, "%s %s: %s", origin, is_skipped ? "cannot run" : "failed",
                       problem->result.message);
        problem->result.status = is_skipped ? STATUS_SKIPPED : STATUS_ERROR;
    }
    const perflab_status status = fine         ? PERFLAB_OK
                                  : is_skipped ? PERFLAB_DECLINED
                                               : PERFLAB_FAILED;
    const bool is_final = !(is_skipped && problem->result.may_suit_fresh_worker);
    problem->can_be_moved |=
        reference_cache_store(&problem->c, data, status, is_final ? problem->result.message : NULL);
    if (fine || is_skipped)
        problem_release(problem);
    if (!fine)
        return false;
    problem_clear_result(problem);
    return problem_enter(problem, device);
}

bool reference_compute_once(struct reference_run *run, const struct cached_data *data,
                            bool (*compute)(struct reference_run *run))
{
    struct problem *problem = run->problem;
    char *origin = origin_of(problem);
    bool is_cached = false;
    const bool fine =
        problem_check_status(problem, reference_cache_load(&problem->c, data, origin, &is_cached),
                             origin) &&
        (is_cached || compute_and_keep(run, data, compute, origin));
    free(origin);
    return fine;
}

bool reference_provide(struct reference_run *run)
{
    struct problem *problem = run->problem;
    const struct workload *workload = workload_of(problem);
    if (!workload || workload->has_answers)
        return true;
    const struct cached_data answers = cached_answers(workload);
    char *origin = origin_of(problem);
    const bool fine =
        reference_compute_once(run, &answers, compute_answers) &&
        problem_check_status(problem, workload_accept_answers(&problem->c, origin), origin);
    free(origin);
    free(answers.spans.items);
    return fine;
}
