#include "tuner/history.h"

#include "tuner/tuner.h"
#include "util/memory.h"

struct tuner *tuner_new(struct run *run)
{
    struct tuner *tuner = allocate_zeroed(1, sizeof *tuner);
    tuner->run = run;
    tuner->histories = allocate_zeroed(run->plan->case_count, sizeof(struct search_history *));
    return tuner;
}

void tuner_free(struct tuner *tuner)
{
    for (size_t i = 0; i < tuner->run->plan->case_count; i++) {
        struct search_history *history = tuner->histories[i];
        if (!history)
            continue;
        free(history->trials);
        json_decref(history->summary);
        free(history);
    }
    free(tuner->histories);
    arena_free(&tuner->messages);
    free(tuner);
}

struct search_history *history_of(struct tuner *tuner, const struct plan_case *one)
{
    struct search_history **history = &tuner->histories[one - tuner->run->plan->cases];
    if (!*history)
        *history = allocate_zeroed(1, sizeof **history);
    return *history;
}

void history_note_final(struct tuner *tuner, const struct plan_case *one,
                        struct trial_summary final, json_t *summary)
{
    struct search_history *history = history_of(tuner, one);
    if (history->has_winner) {
        history->winner_failed |= status_failed(final.status) || final.is_suspect;
    } else if (final.status == STATUS_OK) {
        history->has_winner = tuner->any_winner = true;
        history->winner_failed = final.is_suspect;
        history->winner = final.point;
        history->summary = json_incref(summary);
    }
}

void tuner_recall(struct tuner *tuner, const struct plan_case *one, const struct case_line *line)
{
    struct search_history *history = history_of(tuner, one);
    struct space space;
    uint64_t point = 0;
    space_open_unlisted(&space, one);
    const bool in_space = space_find(&space, case_line_tuning(line), &point);
    space_close(&space);

    struct trial_summary trial = trial_summary(point, line->record);
    if (line->phase == PHASE_FINAL) {
        free(history->trials);
        history->trials = NULL;
        history->trial_count = 0;
        tuner->any_winner |= trial.status == STATUS_OK;
        if (in_space)
            history_note_final(tuner, one, trial, case_line_search(line));
    } else if (in_space) {
        trial.message = arena_text(&tuner->messages, trial.message);
        *APPEND(history->trials, history->trial_count) = trial;
    }
}
