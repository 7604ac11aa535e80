/* Sorts a table's cases into rows and columns, in three steps.
 *
 * First keys are given to the two sides: those that the section names, and then other varying
 * keys until no two cases share a cell. Then each side gets a line for each combination of its
 * keys' values. Last, the cells are filled. Failed cases have cells too, which show their
 * status.
 *
 * A key either helps to define the problem, as a size does, or tells alternatives apart, as the
 * variant does. Cells are compared only within one problem, and a mean runs only over problems.
 * Each side is allocated one spare line for the means, so `stride` is one more than the number
 * of columns that hold cases. */
#include "table/pivot.h"

#include "present/comparison.h"
#include "query/geomean.h"
#include "util/scan.h"

#include <math.h>

enum {
    MOST_COLUMNS = 40,
    MOST_CELLS = 100000
};

bool pivot_has_key(const struct pivot *pivot, const char *name)
{
    return keys_find(&pivot->sides[ROWS].keys, name) ||
           keys_find(&pivot->sides[COLUMNS].keys, name);
}

static void place(struct pivot *pivot, int side, const struct view *view, const char *name)
{
    if (pivot_has_key(pivot, name))
        return;
    struct key key = describe_key(view->all, name);
    key.with_defaults = true;
    keys_add(&pivot->sides[side].keys, key, view->arena);
}

static const char *cell_identity(const struct pivot *pivot, const struct selected_case *one,
                                 struct arena *arena)
{
    return arena_format(arena, "%s\n%s", keys_phrase(&pivot->sides[ROWS].keys, one, arena),
                        keys_phrase(&pivot->sides[COLUMNS].keys, one, arena));
}

static size_t count_cells(const struct pivot *pivot, const struct cases *cases)
{
    struct arena arena = {0};
    struct tally cells = {0};
    for (size_t i = 0; i < cases->count; i++)
        tally_add(&cells, cell_identity(pivot, cases->items[i], &arena));
    const size_t count = cells.names.count;
    tally_free(&cells);
    arena_free(&arena);
    return count;
}

static bool has_shared_cell(const struct pivot *pivot, const struct cases *cases)
{
    return count_cells(pivot, cases) < cases->count;
}

/* Places the key only if that tells more cases apart. */
static void place_if_needed(struct pivot *pivot, int side, const struct view *view,
                            const char *name)
{
    const size_t keys = pivot->sides[side].keys.count, cells = count_cells(pivot, view->all);
    place(pivot, side, view, name);
    if (count_cells(pivot, view->all) == cells)
        pivot->sides[side].keys.count = keys;
}

static int variants_side(const struct pivot *pivot)
{
    return keys_find(&pivot->sides[ROWS].keys, "variant") ? ROWS : COLUMNS;
}

static void place_keys(struct pivot *pivot, const struct view *view)
{
    const struct query *query = view->query;
    const struct cases *cases = view->all;
    for (size_t i = 0; i < query->rows.count; i++)
        place(pivot, ROWS, view, query->rows.items[i]);
    for (size_t i = 0; i < query->columns.count; i++)
        place(pivot, COLUMNS, view, query->columns.items[i]);
    if (!query->columns.count || describe_key(cases, "variant").varies)
        place(pivot, query->columns.count && !query->rows.count ? ROWS : COLUMNS, view, "variant");
    const int side = variants_side(pivot);
    if (view->sources->count > 1)
        place(pivot, side, view, "folder");
    const int problems_side = side == ROWS && !query->columns.count ? COLUMNS : ROWS;
    bool has_workloads =
        workload_key(&pivot->sides[ROWS].keys) || workload_key(&pivot->sides[COLUMNS].keys);
    if (!has_workloads && is_suite(cases)) {
        place(pivot, problems_side, view, "plugin");
        has_workloads = true;
    }
    const struct keys *varying = &view->roles.series;
    for (const struct key *key = varying->items; key < varying->items + varying->count; key++) {
        const bool is_alternative = names_alternatives(cases, key->name);
        if (has_workloads)
            place_if_needed(pivot, is_alternative ? side : problems_side, view, key->name);
        else if (has_shared_cell(pivot, cases) || (!query->rows.count && !is_alternative))
            place(pivot, is_alternative ? side : problems_side, view, key->name);
    }
    if (has_shared_cell(pivot, cases))
        place(pivot, ROWS, view, "experiment");
}

static const char *text_of(const struct view *view, const struct key *key,
                           const struct selected_case *one, bool is_heading)
{
    struct arena *arena = view->arena;
    if (text_equal(key->name, "variant"))
        return variant_label(view, one->outcome->record);
    if (text_equal(key->name, "folder"))
        return one->results->label;
    return is_heading ? key_phrase(key, one, arena) : key_text(key, one, arena);
}

/* Makes the rows or the columns, and gives the index of each case's row or column. */
static size_t *find_lines(struct pivot *pivot, int side_index, const struct view *view)
{
    struct pivot_side *side = &pivot->sides[side_index];
    const struct cases *cases = view->all;
    const struct strings *order = &view->query->variants;
    struct arena *arena = view->arena;
    size_t *places = arena_take(arena, cases->count, sizeof *places);
    side->lines = arena_take(arena, cases->count + 1, sizeof *side->lines);
    const bool by_variant =
        order->count && side->keys.count && text_equal(side->keys.items[0].name, "variant");
    struct tally known = {0};
    for (size_t rank = 0; rank < (by_variant ? order->count : 1); rank++) {
        for (size_t i = 0; i < cases->count; i++) {
            const struct selected_case *one = cases->items[i];
            if (by_variant &&
                strings_find_any_case(order, one->outcome->record->variant) != (long)rank)
                continue;
            places[i] = tally_add(&known, keys_phrase(&side->keys, one, arena));
            if (places[i] < side->count)
                continue;
            const char **texts = arena_take(arena, side->keys.count, sizeof *texts);
            for (size_t k = 0; k < side->keys.count; k++)
                texts[k] = text_of(view, &side->keys.items[k], one, side_index == COLUMNS);
            side->lines[side->count++].texts = texts;
        }
    }
    tally_free(&known);
    return places;
}

/* A text that identifies the case's problem, by the keys of one side or of both. */
static const char *problem_of(const struct pivot *pivot, int first_side, int last_side,
                              const struct keys *alternative_keys, const struct selected_case *one,
                              struct arena *arena)
{
    const char *phrase = "";
    for (int side = first_side; side <= last_side; side++) {
        const struct keys *keys = &pivot->sides[side].keys;
        for (const struct key *key = keys->items; key < keys->items + keys->count; key++)
            if (!keys_find(alternative_keys, key->name))
                phrase = arena_format(arena, "%s\n%s", phrase, key_phrase(key, one, arena));
    }
    return phrase;
}

/* A mean runs along a side that has several problems and no alternatives. False if neither does. */
static bool find_alternatives_side(struct pivot *pivot, const struct keys *alternative_keys)
{
    for (int side = ROWS; side <= COLUMNS; side++) {
        const struct keys *keys = &pivot->sides[side].keys;
        bool has_alternatives = false;
        for (const struct key *key = keys->items; key < keys->items + keys->count; key++)
            has_alternatives |= key->varies && keys_find(alternative_keys, key->name);
        pivot->alternatives_side = !side;
        if (!has_alternatives && pivot->sides[side].count > 1)
            return true;
    }
    return false;
}

static struct pivot_cell *cell_along(const struct pivot *pivot, size_t alternative, size_t problem)
{
    return pivot->alternatives_side == ROWS ? pivot_cell(pivot, alternative, problem)
                                            : pivot_cell(pivot, problem, alternative);
}

/* Adds a line of geometric means, one for each alternative that has a result. */
static void add_summary(struct pivot *pivot, struct view *view, const struct keys *alternative_keys,
                        struct tally *comparisons)
{
    const int side = pivot->alternatives_side;
    struct arena *arena = view->arena;
    struct pivot_side *problems = &pivot->sides[!side];
    const size_t last = problems->count;
    struct geomean_term *terms = NULL;
    size_t count = 0;
    for (size_t alternative = 0; alternative < pivot->sides[side].count; alternative++)
        for (size_t i = 0; i < last; i++)
            if (cell_along(pivot, alternative, i)->value.median > 0)
                *ARENA_APPEND(arena, terms, count) = (struct geomean_term){
                    alternative, i, cell_along(pivot, alternative, i)->value,
                    cell_along(pivot, alternative, i)->one->outcome->record->plugin};
    const struct geomeans all = geomeans_of(terms, count, last, arena);
    note_geomeans(view, &all, last);
    problems->lines[problems->count++].is_summary = true;
    for (size_t i = 0; i < count; i++) {
        const struct pivot_cell *cell = cell_along(pivot, terms[i].series, terms[i].problem);
        struct pivot_cell *mean = cell_along(pivot, terms[i].series, last);
        if (!all.is_shared[terms[i].problem])
            continue;
        const char *problem = problem_of(pivot, side, side, alternative_keys, cell->one, arena);
        mean->value = all.means[terms[i].series];
        mean->is_reduced |= cell->is_reduced;
        mean->comparison = tally_add(comparisons, arena_format(arena, "mean%s", problem));
    }
}

/* Marks the best cell of each comparison, and those that tie with it. Cells of lower precision do
 * not take part. */
static void mark_best(struct pivot *pivot, size_t comparisons, bool less_is_better,
                      struct arena *arena)
{
    const struct pivot_cell **best =
        arena_take(arena, comparisons, sizeof(const struct pivot_cell *));
    size_t *compared = arena_take(arena, comparisons, sizeof *compared);
    struct pivot_cell *end = pivot_cell(pivot, pivot->sides[ROWS].count, 0);
    for (struct pivot_cell *cell = pivot->cells; cell < end; cell++) {
        if (isnan(cell->value.median) || cell->is_reduced)
            continue;
        compared[cell->comparison]++;
        if (!best[cell->comparison] ||
            (cell->value.median < best[cell->comparison]->value.median) == less_is_better)
            best[cell->comparison] = cell;
    }
    for (struct pivot_cell *cell = pivot->cells; cell < end; cell++) {
        cell->is_best = !isnan(cell->value.median) && !cell->is_reduced &&
                        compared[cell->comparison] > 1 &&
                        (cell == best[cell->comparison] ||
                         ranking_of(cell->value, best[cell->comparison]->value) == RANKING_TIES);
        pivot->has_bold |= cell->is_best;
    }
}

static void fill_cells(struct pivot *pivot, struct view *view, struct measure measure,
                       size_t *const *places, bool marks_best)
{
    const struct query *query = view->query;
    struct arena *arena = view->arena;
    struct keys alternative_keys = {0};
    for (int side = ROWS; side <= COLUMNS; side++)
        for (size_t i = 0; i < pivot->sides[side].keys.count; i++)
            if (names_alternatives(view->all, pivot->sides[side].keys.items[i].name))
                keys_add(&alternative_keys, pivot->sides[side].keys.items[i], arena);
    struct tally comparisons = {0};
    for (size_t i = 0; i < view->all->count; i++) {
        const struct selected_case *one = view->all->items[i];
        const struct outcome *outcome = one->outcome;
        struct pivot_cell *cell = pivot_cell(pivot, places[ROWS][i], places[COLUMNS][i]);
        const bool moves =
            query->transfers == ANSWER_YES &&
            (outcome->record->gpu ||
             (measure_is_ratio(measure) && outcome->baseline && outcome->baseline->record->gpu));
        cell->one = one;
        cell->comparison = tally_add(
            &comparisons, problem_of(pivot, ROWS, COLUMNS, &alternative_keys, one, arena));
        cell->is_reduced =
            outcome_is_sound(outcome) && record_is_reduced_precision(outcome->record);
        if (outcome_is_sound(outcome))
            cell->value = measure_of(measure, outcome, moves);
        pivot->has_reduced |= cell->is_reduced;
    }
    const bool wants_summary = query->summary && allows_geomean(view, measure_is_ratio(measure));
    if (wants_summary && find_alternatives_side(pivot, &alternative_keys))
        add_summary(pivot, view, &alternative_keys, &comparisons);
    else if (wants_summary)
        complain(
            "[table %s] has no geomean: that needs several problems along its rows or columns, "
            "with no variants, threads or folders among them",
            query->name);
    /* Nothing says whether more or less of a metric is better. */
    if (marks_best && measure.kind != MEASURE_METRIC)
        mark_best(pivot, comparisons.names.count, measure.kind == MEASURE_TIME, arena);
    tally_free(&comparisons);
}

const char *pivot_fill(struct pivot *pivot, struct view *view, struct measure measure,
                       bool marks_best)
{
    struct arena *arena = view->arena;
    place_keys(pivot, view);
    if (has_shared_cell(pivot, view->all))
        return "some cell would hold several cases; narrow it with where";
    size_t *const places[] = {find_lines(pivot, ROWS, view), find_lines(pivot, COLUMNS, view)};
    pivot->stride = pivot->sides[COLUMNS].count + 1;
    const size_t cells = (pivot->sides[ROWS].count + 1) * pivot->stride;
    if (pivot->sides[COLUMNS].count > MOST_COLUMNS || cells > MOST_CELLS)
        return arena_format(arena, "it would have %zu rows and %zu columns, which is too many",
                            pivot->sides[ROWS].count, pivot->sides[COLUMNS].count);
    pivot->cells = arena_take(arena, cells, sizeof *pivot->cells);
    for (size_t i = 0; i < cells; i++)
        pivot->cells[i].value = (struct interval){NAN, NAN, NAN};
    fill_cells(pivot, view, measure, places, marks_best);
    return NULL;
}
