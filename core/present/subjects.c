#include "present/subjects.h"

#include "util/memory.h"
#include "util/scan.h"

bool is_users_own(const struct outcome *outcome)
{
    return !outcome->record->is_reference &&
           strings_find_any_case(&outcome->experiment->own_variants, outcome->record->variant) >= 0;
}

static bool has_variant(const struct subjects *subjects, const struct outcome *outcome)
{
    for (size_t i = 0; i < subjects->count; i++)
        if (text_equal(subjects->items[i].outcome->record->variant, outcome->record->variant))
            return true;
    return false;
}

static void add_best(struct subjects *subjects, const struct problem_group *problem, bool gpu,
                     outcome_filter *filter, size_t until)
{
    while (subjects->count < until) {
        const struct outcome *next = NULL;
        for (size_t i = 0; i < problem->count; i++) {
            const struct outcome *other = problem->results[i];
            if (other->record->gpu == gpu && (!filter || filter(other)) &&
                !has_variant(subjects, other) && (!next || ranks_before(other, next)))
                next = other;
        }
        if (!next)
            return;
        subjects->items[subjects->count++] = (struct subject){next, problem};
    }
}

static bool can_be_sampled(const struct outcome *outcome)
{
    return outcome_is_profiled(outcome) || outcome->seconds.median <= LONGEST_SAMPLED_SECONDS;
}

static struct subject sampled_instead(const struct problem_groups *problems, struct subject subject)
{
    struct subject found = {0};
    for (size_t p = problems->count; p-- > 0 && !found.outcome;) {
        for (size_t i = 0; i < problems->items[p]->count; i++) {
            const struct outcome *other = problems->items[p]->results[i];
            if (text_equal(other->record->variant, subject.outcome->record->variant) &&
                can_be_sampled(other) && (!found.outcome || ranks_before(other, found.outcome)))
                found = (struct subject){other, problems->items[p]};
        }
    }
    return found.outcome ? found : subject;
}

struct subjects subjects_on(const struct problem_groups *problems, bool gpu)
{
    struct subjects subjects = {0};
    for (size_t i = problems->count; i-- > 0 && !subjects.count;) {
        add_best(&subjects, problems->items[i], gpu, is_users_own, DIAGNOSED_SUBJECTS);
        add_best(&subjects, problems->items[i], gpu, NULL, MOST_SUBJECTS - !gpu);
    }
    for (size_t i = 0; !gpu && i < subjects.count; i++)
        subjects.items[i] = sampled_instead(problems, subjects.items[i]);
    return subjects;
}

struct outcome_list verdict_subjects(const struct study_part *part)
{
    struct varying_keys varying = varying_keys_of(part);
    struct problem_groups problems = problems_of(&varying);
    struct outcome_list all = {0};
    for (int gpu = 1; gpu >= 0; gpu--) {
        const struct subjects subjects = subjects_on(&problems, gpu);
        for (size_t i = 0; i < subjects.count; i++)
            *APPEND(all.items, all.count) = subjects.items[i].outcome;
    }
    problems_free(&problems);
    varying_keys_free(&varying);
    return all;
}
