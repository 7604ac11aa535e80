#include "run/paired_case.h"

#include "supervisor/case_json.h"
#include "supervisor/host.h"
#include "util/json.h"

/* Short enough that both sides of a pair meet the same weather. */
#define BURST_SECONDS 0.015

/* Gives the median time, if the reply has one. */
static bool ask(struct duel *duel, enum side side, const char *what, double *seconds)
{
    const struct plan_case *one = duel->cases[side];
    char *obstacle = host_obstacle(duel->host, one);
    json_t *request = case_request(duel->host, one, one->values);
    put_number(request, "max_time", BURST_SECONDS);
    json_t *reply = obstacle ? reply_new("skipped", obstacle)
                             : worker_ask(&duel->workers[side], one->experiment->plugin->path, what,
                                          request, one->experiment->settings.timeout);
    const bool fine = reply_is_ok(reply);
    if (seconds)
        *seconds = get_number(json_object_get(reply, "seconds"), "median");
    if (!fine)
        duel->mishaps[side] = json_incref(reply);
    json_decref(reply);
    json_decref(request);
    free(obstacle);
    return fine;
}

static bool take_pair(void *context, double *old_seconds, double *new_seconds)
{
    struct duel *duel = context;
    if (erand48(duel->random) < 0.5)
        return ask(duel, OLD, "burst", old_seconds) && ask(duel, NEW, "burst", new_seconds);
    return ask(duel, NEW, "burst", new_seconds) && ask(duel, OLD, "burst", old_seconds);
}

static bool fight(struct duel *duel, enum side first)
{
    ask(duel, first, "hold", NULL);
    ask(duel, first == OLD ? NEW : OLD, "hold", NULL);
    if (!duel->mishaps[OLD] && !duel->mishaps[NEW])
        pairs_take(take_pair, duel, duel->threshold, &duel->pairs);
    for (enum side side = OLD; side < SIDES; side++)
        if (!duel->mishaps[side])
            ask(duel, side, "let_go", NULL);
    return !duel->mishaps[OLD] && !duel->mishaps[NEW];
}

static void forget_mishaps(struct duel *duel)
{
    for (enum side side = OLD; side < SIDES; side++) {
        json_decref(duel->mishaps[side]);
        duel->mishaps[side] = NULL;
    }
}

void duel_run(struct duel *duel, const struct plan_case *old_case, const struct plan_case *new_case)
{
    forget_mishaps(duel);
    duel->cases[OLD] = old_case;
    duel->cases[NEW] = new_case;
    if (!fight(duel, OLD) || duel->pairs.verdict != PAIRS_SLOWER)
        return;
    /* Pairing cancels the machine's moods, but not a process's luck with its memory. So a
     * slowdown must show again in fresh workers, started in the other order. */
    duel_free(duel);
    fight(duel, NEW);
}

void duel_free(struct duel *duel)
{
    forget_mishaps(duel);
    worker_stop(&duel->workers[OLD]);
    worker_stop(&duel->workers[NEW]);
}
