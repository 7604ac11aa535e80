/* What is known of each search from its earlier rounds, and from earlier starts of the run. */
#ifndef PERFLAB_TUNER_HISTORY_H
#define PERFLAB_TUNER_HISTORY_H

#include "tuner/search.h"

struct search_history {
    struct trial_summary *trials; /* stored before a restart, while the search is unfinished */
    size_t trial_count;
    bool has_winner;
    bool winner_failed; /* later, or is suspect: it is still measured, but not recommended */
    uint64_t winner;
    json_t *summary; /* the `search` of the winner's records */
};

struct tuner {
    struct run *run;
    struct search_history **histories; /* for each case; NULL until it is needed */
    bool any_winner;
    struct arena messages;
};

struct search_history *history_of(struct tuner *tuner, const struct plan_case *one);
/* Takes note of a winner's measurement in full. */
void history_note_final(struct tuner *tuner, const struct plan_case *one,
                        struct trial_summary final, json_t *summary);

#endif
