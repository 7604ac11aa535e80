/* One search: a heat map of up to two tunables, and otherwise every configuration by rank. */
#include "chart/kinds/case_series.h"
#include "util/arena.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/stats.h"

#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_MAP_SIDE = 40
};

struct tunable {
    const char *name, *label;
    const struct field **values; /* each once */
    size_t count;
};

struct tuning_chart {
    struct chart_input *input;
    const struct outcome *outcome;
    bool by_energy;
    struct tunable *tunables; /* those that took more than one value */
    size_t tunable_count;
    double best;
};

/* What the search minimised; NaN for a configuration that gave no result, or is suspect. */
static double cost_of(const struct tuning_chart *search, const struct record *trial)
{
    const double cost =
        search->by_energy ? fields_number(&trial->metrics, METRIC_JOULES) : trial->seconds.median;
    const bool is_sound = trial->status == STATUS_OK && !trial_is_suspect(search->outcome, trial);
    return is_sound && cost > 0 && is_drawable(cost) ? cost : NAN;
}

static const char *lack_of(const struct tuning_chart *search, const struct record *trial)
{
    return trial_is_suspect(search->outcome, trial) ? "suspect" : status_name(trial->status);
}

static const char *cost_text(const struct tuning_chart *search, double cost)
{
    return arena_copy(search->input->view.arena,
                      search->by_energy ? si_text(cost, "J").text : seconds_text(cost).text);
}

static int compare_values(const void *a, const void *b)
{
    const struct field *first = *(const struct field *const *)a;
    const struct field *second = *(const struct field *const *)b;
    return ORDER(first->number, second->number);
}

static void find_tunables(struct tuning_chart *search)
{
    const struct outcome *outcome = search->outcome;
    const struct fields *tuning = &outcome->record->tuning;
    for (size_t i = 0; i < tuning->count; i++) {
        struct tunable tunable = {.name = tuning->items[i].name, .label = tuning->items[i].label};
        struct tally texts = {0};
        for (size_t j = 0; j < outcome->trial_count; j++) {
            const struct field *value = fields_find(&outcome->trials[j]->tuning, tunable.name);
            if (value && tally_add(&texts, value->text) == tunable.count)
                *ARENA_APPEND(search->input->view.arena, tunable.values, tunable.count) = value;
        }
        tally_free(&texts);
        if (tunable.count < 2)
            continue;
        qsort(tunable.values, tunable.count, sizeof(const struct field *), compare_values);
        *ARENA_APPEND(search->input->view.arena, search->tunables, search->tunable_count) = tunable;
    }
}

static bool is_winner(const struct tuning_chart *search, const struct record *trial)
{
    for (size_t i = 0; i < search->tunable_count; i++) {
        const struct field *own = fields_find(&trial->tuning, search->tunables[i].name);
        const struct field *won =
            fields_find(&search->outcome->record->tuning, search->tunables[i].name);
        if (!own || !text_equal(own->text, won->text))
            return false;
    }
    return true;
}

/* The column or row of a trial; NaN if it lacks the tunable. */
static double place_on(const struct tunable *tunable, const struct record *trial)
{
    if (!tunable)
        return 0;
    const struct field *value = fields_find(&trial->tuning, tunable->name);
    for (size_t i = 0; value && i < tunable->count; i++)
        if (text_equal(tunable->values[i]->text, value->text))
            return (double)i;
    return NAN;
}

static void name_places(struct axis *axis, const struct tunable *tunable)
{
    axis->label = tunable ? tunable->label : "";
    for (size_t i = 0; i < (tunable ? tunable->count : 1); i++)
        axis_add_name(axis, tunable ? tunable->values[i]->text : "", false);
}

static void add_map(const struct tuning_chart *search)
{
    struct figure *figure = search->input->figure;
    const char *wanted = search->input->spec->query.x;
    const struct tunable *across = &search->tunables[0];
    const struct tunable *up = search->tunable_count > 1 ? &search->tunables[1] : NULL;
    /* The tunable with fewer values runs across, which leaves wider cells for the times. */
    if (up && !text_equal(wanted, across->name) &&
        (text_equal(wanted, up->name) || up->count < across->count)) {
        across = up;
        up = &search->tunables[0];
    }
    name_places(&figure->x, across);
    name_places(&figure->y, up);
    figure->least_share = 75;
    figure->cell_scale = search->by_energy ? "Efficiency (% of the best)" : "Speed (% of the best)";
    for (size_t i = 0; i < search->outcome->trial_count; i++) {
        const struct record *trial = search->outcome->trials[i];
        const double cost = cost_of(search, trial), share = 100 * search->best / cost;
        const struct cell cell = {place_on(across, trial),
                                  place_on(up, trial),
                                  share,
                                  isnan(cost) ? lack_of(search, trial) : cost_text(search, cost),
                                  isnan(cost) ? "×" : arena_format(&figure->arena, "%.0f", share),
                                  is_winner(search, trial)};
        figure->least_share = fmin(figure->least_share, 25 * floor(share / 25));
        if (!isnan(cell.x + cell.y))
            *APPEND(figure->cells, figure->cell_count) = cell;
    }
    if (figure->cell_count < figure->x.name_count * figure->y.name_count)
        strings_format(&figure->caption, "Blank cells were not tried.");
}

static int compare_costs(const void *a, const void *b, void *search)
{
    const double first = cost_of(search, *(const struct record *const *)a);
    const double second = cost_of(search, *(const struct record *const *)b);
    return ORDER(first, second);
}

static void add_ranking(struct tuning_chart *search)
{
    struct figure *figure = search->input->figure;
    const struct outcome *outcome = search->outcome;
    const struct record **ranked = NULL;
    size_t count = 0;
    for (size_t i = 0; i < outcome->trial_count; i++)
        if (!isnan(cost_of(search, outcome->trials[i])))
            *APPEND(ranked, count) = outcome->trials[i];
    if (!ranked)
        return;
    qsort_r(ranked, count, sizeof(const struct record *), compare_costs, search);
    const struct series_style style = {style_number_of(search->input, outcome->record->variant), 0};
    const struct series_style winner = {style.number == 2 ? 1 : 2, 0};
    figure_add_series(figure, "a configuration", style, MARK_DOTS);
    figure_add_series(figure, "the winner", winner, MARK_POINTS);
    for (size_t i = 0; i < count; i++)
        series_append(&figure->series[is_winner(search, ranked[i])],
                      (struct point){(double)i + 1, 100 * search->best / cost_of(search, ranked[i]),
                                     NAN, NAN});
    for (size_t i = 0; i < figure->series_count; i++)
        figure_add_legend(figure, figure->series[i].label, figure->series[i].style,
                          figure->series[i].mark);
    figure->x = (struct axis){.label = "Rank", .unit = UNIT_COUNT};
    figure->y = (struct axis){.label = search->by_energy ? "Efficiency (% of the best)"
                                                         : "Speed (% of the best)",
                              .from_zero = true};
    figure_measure_series(figure);
    free(ranked);
}

static void note_winner(const struct tuning_chart *search)
{
    struct figure *figure = search->input->figure;
    const struct record *winner = search->outcome->record;
    const char *tuning = "";
    for (size_t i = 0; i < search->tunable_count; i++) {
        const struct field *value = fields_find(&winner->tuning, search->tunables[i].name);
        tuning = arena_pair(&figure->arena, tuning,
                            arena_format(&figure->arena, "%s = %s", value->label, value->text));
    }
    const double cost = search->by_energy ? fields_number(&search->outcome->metrics, METRIC_JOULES)
                                          : search->outcome->seconds.median;
    strings_format(&figure->caption, "Winner for %s%s: %s%s.",
                   arena_adopt(&figure->arena, outcome_label(search->outcome)),
                   figure->cell_count ? " (outlined)" : "",
                   arena_pair(&figure->arena, tuning, cost_text(search, cost)),
                   *winner->host->imported ? "" : ", measured again");
    const size_t ties = winner->search ? winner->search->tie_count : 0;
    if (ties)
        strings_format(&figure->caption, "It ties with %zu other%s.", ties, plural((double)ties));
    const struct outcome *outcome = search->outcome;
    size_t failed = 0;
    for (size_t i = 0; i < outcome->trial_count; i++)
        failed += isnan(cost_of(search, outcome->trials[i])) &&
                  !trial_is_suspect(outcome, outcome->trials[i]);
    if (failed)
        strings_format(&figure->caption, "%zu of %zu configurations gave no result.", failed,
                       outcome->trial_count);
    if (outcome->suspect_trial_count)
        strings_format(&figure->caption, "Suspect, and not ranked: %zu.",
                       outcome->suspect_trial_count);
}

static bool fits_a_map(const struct tuning_chart *search)
{
    for (size_t i = 0; i < search->tunable_count; i++)
        if (search->tunables[i].count > LONGEST_MAP_SIDE)
            return false;
    return search->tunable_count == 1 || search->tunable_count == 2;
}

const char *build_tuning(struct chart_input *input)
{
    /* Only the last search is shown. Sweeps usually rise, so that is the largest problem. */
    const size_t others = input->view.shown.count - 1;
    input->view.shown.items[0] = input->view.shown.items[others];
    input->view.shown.count = 1;
    if (others)
        strings_format(&input->view.left_out, "%zu other search%s", others, others > 1 ? "es" : "");
    input->view.roles =
        (struct roles){.constant = find_keys(&input->view.shown, input->view.arena)};

    struct tuning_chart search = {input, input->view.shown.items[0]->outcome, .best = NAN};
    const struct search_summary *summary = search.outcome->record->search;
    search.by_energy = summary && text_equal(summary->objective, "energy");
    for (size_t i = 0; i < search.outcome->trial_count; i++)
        search.best = fmin(search.best, cost_of(&search, search.outcome->trials[i]));
    if (isnan(search.best))
        return "no configuration gave a result";
    find_tunables(&search);
    note_conditions(input);
    if (fits_a_map(&search))
        add_map(&search);
    else
        add_ranking(&search);
    note_winner(&search);
    fit_axes(input);
    return NULL;
}

bool suits_tuning(const struct cases *ok)
{
    for (size_t i = 0; i < ok->count; i++)
        if (ok->items[i]->outcome->trial_count > 1)
            return true;
    return false;
}
