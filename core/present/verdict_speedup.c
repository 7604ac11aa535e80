/* A verdict's sentences on speed-ups, and on what transfers leave of them. */
#include "present/verdict.h"

#include "present/wording.h"
#include "util/number_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_cpu(const struct outcome *outcome)
{
    return !outcome->record->gpu;
}

static void add_first_call(struct strbuf *text, const struct outcome *subject)
{
    const struct outcome *baseline = subject->baseline;
    const double own = outcome_first_call(subject);
    const double other = outcome_first_call(baseline);
    const struct record *warm = isnan(own) ? subject->record : baseline->record;
    if (isfinite(own + other))
        strbuf_format(text, ", and %s on a first call (%s against %s).",
                      times_text(other / own).text, si_text(own, "s").text,
                      si_text(other, "s").text);
    else if (warm->warm_start)
        strbuf_format(text, ". The first call gives no verdict: %s had a warm start.",
                      warm->variant);
    else
        strbuf_add(text, ".");
}

static void say_speedup(struct verdict *verdict, const struct outcome *subject)
{
    struct strbuf *text = &verdict->text;
    const bool transfers = isfinite(subject->speedup_with_transfers.median);
    char *baseline = outcome_baseline_label(subject);
    strbuf_add(text, text->length ? "the speed-up of " : "The speed-up of ");
    add_contender(verdict, subject);
    add_reduced(text, subject);
    strbuf_format(text, " over %s%s is ", baseline, strchr(baseline, ',') ? "," : "");
    free(baseline);
    add_ratio(text, subject->speedup);
    if (transfers) {
        strbuf_add(text, " alone, ");
        add_ratio(text, subject->speedup_with_transfers);
        strbuf_add(text, " with transfers");
    }
    add_first_call(text, subject);
    end_sentence(verdict);
}

static void say_lead(struct verdict *verdict, const struct outcome *behind)
{
    add_contender(verdict, behind->baseline);
    strbuf_add(&verdict->text, " is ");
    add_ratio(&verdict->text, interval_ratio(behind->seconds, behind->baseline->seconds));
    strbuf_add(&verdict->text, " as fast as ");
    add_contender(verdict, behind);
    strbuf_add(&verdict->text, ".");
    end_sentence(verdict);
}

/* k calls on data that is moved once take k gpu + transfers, against k cpu. */
static void say_calls_per_transfer(struct verdict *verdict, const struct outcome *gpu)
{
    const double transfers = fmax(gpu->with_transfers.median - gpu->seconds.median, 0);
    const double saved = gpu->baseline->seconds.median - gpu->seconds.median;
    if (!isfinite(gpu->with_transfers.median))
        return;
    if (saved <= 0) {
        strbuf_add(&verdict->text, "No number of calls per transfer lets the GPU win here.");
    } else {
        const double calls = floor(transfers / saved) + 1;
        strbuf_format(&verdict->text,
                      "Transfers take %s, so the GPU wins from %.0f call%s per transfer.",
                      si_text(transfers, "s").text, calls, plural(calls));
    }
    end_sentence(verdict);
}

/* A baseline that is not the CPU's best flatters the GPU. */
static void say_fastest_cpu(struct verdict *verdict, const struct problem_group *problem,
                            const struct outcome *gpu)
{
    const struct outcome *cpu = problem_best(problem, is_cpu);
    if (!cpu || cpu == gpu->baseline ||
        (is_gpu_against_cpu(gpu) && cpu->seconds.median >= gpu->baseline->seconds.median))
        return;
    strbuf_add(&verdict->text, "Over the fastest CPU variant, ");
    add_contender(verdict, cpu);
    strbuf_format(&verdict->text, ", it is %s alone",
                  times_text(cpu->seconds.median / gpu->seconds.median).text);
    if (isfinite(gpu->with_transfers.median))
        strbuf_format(&verdict->text, " and %s with transfers",
                      times_text(cpu->seconds.median / gpu->with_transfers.median).text);
    strbuf_add(&verdict->text, ".");
    end_sentence(verdict);
}

/* A slow baseline is often kept from the largest sizes, so look for the largest that has one. */
void say_comparison(struct verdict *verdict)
{
    const struct problem_groups *problems = verdict->problems;
    bool any_gpu = false;
    for (size_t i = 0; i < verdict->varying->count; i++)
        any_gpu |= is_gpu_against_cpu(verdict->varying->results[i]);
    const struct problem_group *problem = NULL;
    const struct outcome *subject = NULL;
    for (size_t i = problems->count; !subject && i-- > 0;) {
        problem = problems->items[i];
        subject = problem_best(problem, any_gpu ? is_gpu_against_cpu : outcome_is_compared);
    }
    if (!subject)
        return;
    const bool baseline_is_best = !any_gpu && problem_best(problem, NULL) == subject->baseline;
    if (problem == problems->items[problems->count - 1]) {
        if (baseline_is_best)
            return; /* say_best has named the runner-up */
    } else {
        strbuf_add(&verdict->text, "At the largest problem with both sides (");
        add_problem(&verdict->text, verdict->varying, problem, NULL);
        strbuf_add(&verdict->text, "), ");
    }
    if (baseline_is_best) {
        say_lead(verdict, subject);
        return;
    }
    say_speedup(verdict, subject);
    if (subject->record->gpu)
        say_fastest_cpu(verdict, problem, subject);
    if (!any_gpu)
        return;
    say_calls_per_transfer(verdict, subject);
    add_break_even(&verdict->text, problems, problem);
    end_sentence(verdict);
}
