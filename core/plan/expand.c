/* Multiplies a design's lists out, variant by variant, and then gathers the cases by problem. */
#include "plan/design.h"

#include "ini/bounds.h"
#include "plan/spec_cases.h"
#include "protocol/request.h"
#include "util/memory.h"
#include "util/stats.h"

#include <math.h>
#include <stdlib.h>

/* The rows of a sweep that differ for one variant, and the one in use. */
struct dial {
    size_t *rows;
    size_t count, at;
    bool shapes_problem;
};

struct variant_walk {
    const struct variant_info *variant;
    struct dial *dials; /* for each sweep */
    bool *given;        /* for each slot */
    bool searched;
    double combinations;
};

struct draft {
    const struct variant_info *variant;
    bool searched;
    size_t index;   /* in order of making, and so of its row of values */
    size_t problem; /* the index of the problem's first draft */
    double rank;    /* of the problem, in the order of the file's lists */
};

struct expansion {
    struct planner *planner;
    struct design *design;
    const struct plugin_info *plugin;
    size_t width; /* of a row of values */
    union value *values;
    struct draft *drafts;
    size_t count;
};

static struct dial make_dial(const struct plugin_info *plugin, const struct sweep *sweep,
                             struct variant_walk *walk)
{
    struct dial dial = {0};
    bool *used = allocate_zeroed(sweep->width, sizeof *used);
    size_t used_count = 0;
    for (size_t column = 0; column < sweep->width; column++) {
        const size_t slot = sweep->slots[column];
        used[column] = walk->given[slot] = variant_has(plugin, walk->variant, slot) &&
                                           !(slot == threads_slot(plugin) && walk->variant->serial);
        used_count += used[column];
        dial.shapes_problem |= is_problem_slot(plugin, slot);
    }
    dial.count = used_count ? sweep->rows : 1;
    if (used_count && used_count < sweep->width)
        dial.rows = distinct_rows(sweep, used, &dial.count);
    free(used);
    return dial;
}

static struct variant_walk start_walk(const struct design *design, size_t variant)
{
    const struct experiment *experiment = design->experiment;
    struct variant_walk walk = {
        .variant = &experiment->plugin->variants[variant],
        .dials = allocate_zeroed(design->sweep_count, sizeof *walk.dials),
        .given = allocate_zeroed(slot_count(experiment->plugin), sizeof *walk.given),
        .combinations = 1,
    };
    for (size_t i = 0; i < design->sweep_count; i++) {
        walk.dials[i] = make_dial(experiment->plugin, &design->sweeps[i], &walk);
        walk.combinations *= (double)walk.dials[i].count;
    }
    for (size_t i = 0; i < experiment->tuning_count; i++)
        walk.searched |= walk.variant->uses[experiment->tuning[i].param];
    return walk;
}

static void end_walk(struct variant_walk *walk, size_t dial_count)
{
    for (size_t i = 0; i < dial_count; i++)
        free(walk->dials[i].rows);
    free(walk->dials);
    free(walk->given);
}

static bool advance(struct variant_walk *walk, size_t dial_count)
{
    for (size_t i = dial_count; i-- > 0;) {
        if (++walk->dials[i].at < walk->dials[i].count)
            return true;
        walk->dials[i].at = 0;
    }
    return false;
}

/* Copies the rows in use to `values`, and gives their rank. */
static double read_dials(const struct design *design, const struct variant_walk *walk,
                         union value *values)
{
    double rank = 0;
    for (size_t i = 0; i < design->sweep_count; i++) {
        const struct sweep *sweep = &design->sweeps[i];
        const struct dial *dial = &walk->dials[i];
        const size_t row = dial->rows ? dial->rows[dial->at] : dial->at;
        for (size_t column = 0; column < sweep->width; column++)
            values[sweep->slots[column]] = sweep_row(sweep, row)[column];
        if (dial->shapes_problem)
            rank = rank * (double)sweep->rows + (double)row;
    }
    return rank;
}

static struct plan_case case_of(const struct expansion *expansion, const struct draft *draft)
{
    const union value *values = expansion->values + draft->index * expansion->width;
    const bool serial = draft->variant->serial && !draft->variant->gpu;
    return (struct plan_case){
        .experiment = expansion->design->experiment,
        .variant = draft->variant,
        .values = values,
        .threads = serial ? 1 : (int)values[threads_slot(expansion->plugin)].integer,
        .hot = text_equal(values[cache_slot(expansion->plugin)].text, "hot"),
        .transfer_memory =
            draft->variant->gpu
                ? (int)strings_find(&(struct strings){transfer_memory_names, TRANSFER_MEMORY_COUNT},
                                    values[transfer_slot(expansion->plugin)].text)
                : TRANSFER_PINNED,
        .searched = draft->searched,
    };
}

static bool refuse_count(const struct expansion *expansion, const char *what, int limit)
{
    const struct section *section = expansion->design->section;
    diagnose(expansion->planner->diagnostics, section->place, NULL,
             "with [experiment %s] the plan has more %s than the limit of %d", section->name, what,
             limit);
    return false;
}

static bool walk_variant(struct expansion *expansion, struct variant_walk *walk)
{
    const struct design *design = expansion->design;
    const size_t row_size = expansion->width * sizeof *expansion->values;
    const size_t errors = expansion->planner->diagnostics->raised;
    if (expansion->plugin->spec)
        read_defaults(expansion->planner, expansion->design, walk->variant);
    if (expansion->planner->diagnostics->raised != errors)
        return false;
    do {
        union value *values = expansion->values + expansion->count * expansion->width;
        const struct draft draft = {.variant = walk->variant,
                                    .searched = walk->searched,
                                    .index = expansion->count,
                                    .rank = read_dials(design, walk, values)};
        if (!fill_defaults(expansion->planner, design, walk->given, values))
            return false;
        leave_to_variant(design->experiment, walk->variant, values);
        const struct plan_case one = case_of(expansion, &draft);
        if (!where_keeps(expansion->planner, &one))
            continue;
        if (expansion->planner->plan->case_count + expansion->count == MAX_CASES)
            return refuse_count(expansion, "cases", MAX_CASES);
        *APPEND(expansion->drafts, expansion->count) = draft;
        expansion->values = grow_array(expansion->values, expansion->count, row_size);
    } while (advance(walk, design->sweep_count));
    return true;
}

static bool may_leave_cases_out(const struct experiment *experiment)
{
    bool may = experiment->where;
    for (size_t i = 0; i < experiment->variant_count; i++)
        may |= has_requirement(&experiment->plugin->variants[experiment->variants[i]]);
    return may;
}

static bool fits_limits(const struct expansion *expansion, double combinations)
{
    struct planner *planner = expansion->planner;
    if (!may_leave_cases_out(expansion->design->experiment) &&
        combinations > (double)(MAX_CASES - planner->plan->case_count))
        return refuse_count(expansion, "cases", MAX_CASES);
    if (combinations > (double)planner->combination_room)
        return refuse_count(expansion, "cases before `where`", MAX_COMBINATIONS);
    planner->combination_room -= (size_t)combinations;
    return true;
}

static bool make_drafts(struct expansion *expansion)
{
    const struct design *design = expansion->design;
    struct variant_walk *walks = allocate_zeroed(design->experiment->variant_count, sizeof *walks);
    double combinations = 0;
    for (size_t i = 0; i < design->experiment->variant_count; i++) {
        walks[i] = start_walk(design, design->experiment->variants[i]);
        combinations += walks[i].combinations;
    }
    bool made = fits_limits(expansion, combinations);
    for (size_t i = 0; i < design->experiment->variant_count; i++) {
        made = made && walk_variant(expansion, &walks[i]);
        end_walk(&walks[i], design->sweep_count);
    }
    free(walks);
    return made;
}

static int compare_sizes(size_t a, size_t b)
{
    return ORDER(a, b);
}

static int compare_problems(const struct expansion *expansion, const struct draft *a,
                            const struct draft *b)
{
    const union value *x = expansion->values + a->index * expansion->width;
    const union value *y = expansion->values + b->index * expansion->width;
    for (size_t slot = 0; slot < expansion->plugin->param_count; slot++)
        if (x[slot].integer != y[slot].integer && is_problem_slot(expansion->plugin, slot))
            return x[slot].integer < y[slot].integer ? -1 : 1;
    return 0;
}

static int by_problem(const void *left, const void *right, void *expansion)
{
    const struct draft *a = left, *b = right;
    const int order = compare_problems(expansion, a, b);
    return order ? order : compare_sizes(a->index, b->index);
}

static int by_rank(const void *left, const void *right)
{
    const struct draft *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->problem != b->problem ? compare_sizes(a->problem, b->problem)
                                    : compare_sizes(a->index, b->index);
}

static void gather_problems(struct expansion *expansion)
{
    struct draft *drafts = expansion->drafts;
    qsort_r(drafts, expansion->count, sizeof *drafts, by_problem, expansion);
    for (size_t first = 0, end = 0; first < expansion->count; first = end) {
        double rank = INFINITY;
        for (; end < expansion->count && !compare_problems(expansion, &drafts[first], &drafts[end]);
             end++)
            rank = fmin(rank, drafts[end].rank);
        for (size_t i = first; i < end; i++) {
            drafts[i].problem = drafts[first].index;
            drafts[i].rank = rank;
        }
    }
    qsort(drafts, expansion->count, sizeof *drafts, by_rank);
}

static void add_cases(struct expansion *expansion)
{
    struct plan *plan = expansion->planner->plan;
    const struct draft *drafts = expansion->drafts;
    size_t problem = plan->case_count ? plan->cases[plan->case_count - 1].problem + 1 : 0;
    expansion->design->experiment->first_case = plan->case_count;
    expansion->design->experiment->case_count = expansion->count;
    for (size_t i = 0; i < expansion->count; i++) {
        problem += i > 0 && drafts[i].problem != drafts[i - 1].problem;
        struct plan_case *one = APPEND(plan->cases, plan->case_count);
        *one = case_of(expansion, &drafts[i]);
        one->problem = problem;
    }
}

union value *expand(struct planner *planner, struct design *design)
{
    const struct plugin_info *plugin = design->experiment->plugin;
    struct expansion expansion = {
        .planner = planner, .design = design, .plugin = plugin, .width = slot_count(plugin)};
    expansion.values = grow_array(NULL, 0, expansion.width * sizeof *expansion.values);
    const bool made = make_drafts(&expansion);
    const struct entry *where = section_find(design->section, "where");
    if (made && expansion.count) {
        gather_problems(&expansion);
        add_cases(&expansion);
    } else if (made) {
        diagnose(planner->diagnostics, where ? where->place : design->section->place,
                 where ? where->key : "require",
                 "leaves [experiment %s] empty, with no case to run", design->section->name);
    }
    free(expansion.drafts);
    return expansion.values;
}
