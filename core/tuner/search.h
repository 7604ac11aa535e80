/* One case's search: the trials, and then the play-off among the best of them. */
#ifndef PERFLAB_TUNER_SEARCH_H
#define PERFLAB_TUNER_SEARCH_H

#include "supervisor/run_state.h"
#include "tuner/chooser.h"

struct trial {
    uint64_t point;
    double cost;   /* seconds or joules; infinite if it did not work */
    double lowest; /* of its samples */
    bool is_suspect;
};

/* Only what a search needs of a reply or a stored record, since a space may have thousands. */
struct trial_summary {
    uint64_t point;
    enum case_status status;
    const char *message;
    double seconds, min_seconds, joules;
    bool is_suspect;
};

/* `message` points into the reply. */
struct trial_summary trial_summary(uint64_t point, const json_t *reply);

struct search {
    struct run *run;
    const struct plan_case *one;
    struct space space;
    struct chooser chooser;
    struct trial *trials;
    size_t trial_count;
    double best_cost;
    bool by_energy;
    enum case_status
        failure; /* that which best explains why nothing worked; ok until one does not */
    char *failure_message;
    bool is_impossible; /* the problem itself could not be set up */
    uint64_t winner;
    json_t *ties;
};

/* These two return false if the run must stop. */
bool search_try_configurations(struct search *search);
/* Sets `winner` and `ties`, unless best_cost is infinite afterwards. A suspect trial wins only if
 * all that work are. */
bool search_play_off(struct search *search);

/* A configuration that others are compared with must be tried, and in full. The caller frees the
 * list. */
uint64_t *search_baselines(struct search *search, size_t *count);
bool search_is_baseline(struct search *search, uint64_t point);

/* For a configuration in the search. */
struct request search_request(struct search *search, uint64_t point);
double search_cost(const struct search *search, struct trial_summary trial);
/* Whether some other configuration works, and is not suspect. */
bool search_has_alternative(const struct search *search, uint64_t point);
/* Takes note of a trial; a later one of the same point replaces an earlier. */
void search_learn(struct search *search, struct trial_summary trial);

#endif
