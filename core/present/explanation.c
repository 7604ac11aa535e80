#include "present/explanation.h"

#include "present/blamed_lines.h"
#include "present/diagnosis.h"
#include "present/limiter_rules.h"
#include "present/subjects.h"
#include "present/wording.h"
#include "protocol/warning_codes.h"
#include "util/memory.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

const char kernels_legend[] =
    "Registers and spills (in bytes) are per thread, and shared memory (in bytes) is per block. "
    "Occupancy is the theoretical maximum. A wave is as many blocks as the GPU can run at once.";

struct outcome_list explained_cases(const struct study_part *part)
{
    const struct outcome_list subjects = verdict_subjects(part);
    struct outcome_list all = {0};
    for (size_t i = 0; i < part->outcome_count; i++) {
        const struct outcome *outcome = &part->outcomes[i];
        if (outcome_is_among(outcome, &subjects) || outcome_is_profiled(outcome))
            *APPEND(all.items, all.count) = outcome;
    }
    free(subjects.items);
    return all;
}

static struct short_text sides_text(const double sides[3])
{
    struct short_text out = {""};
    const int count = sides[2] != 1 ? 3 : sides[1] != 1 ? 2 : 1;
    struct strbuf text = {0};
    for (int side = 0; side < count && isfinite(extent_of(sides)); side++)
        strbuf_format(&text, "%s%.0f", side ? "x" : "", sides[side]);
    snprintf(out.text, sizeof out.text, "%s", strbuf_text(&text));
    strbuf_free(&text);
    return out;
}

static void list_kernels(struct explanation *explanation, const struct outcome *outcome)
{
    const struct kernel_list *kernels = outcome_kernels(outcome);
    static const char *const headings[] = {"kernel",    "time",       "launches", "grid",
                                           "block",     "registers",  "spills",   "shared",
                                           "occupancy", "limited by", "waves"};
    struct grid *grid = &explanation->kernels;
    grid->row_count = kernels->count;
    grid->naming_columns = 1;
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_add(grid, "", headings[i],
                 text_equal(headings[i], "limited by") ? COLUMN_TEXT : COLUMN_NUMBER);
    for (size_t row = 0; row < kernels->count; row++) {
        const struct kernel_facts *kernel = &kernels->items[row];
        struct short_text limit;
        snprintf(limit.text, sizeof limit.text, "%s", kernel->occupancy_limit);
        const struct short_text cells[COUNT_OF(headings)] = {
            exact_text((double)row + 1),
            percent_text(kernel->share),
            exact_text(kernel->launches),
            sides_text(kernel->grid),
            sides_text(kernel->block),
            exact_text(kernel->registers),
            exact_text(kernel->spill_bytes),
            exact_text(kernel->shared_bytes),
            percent_text(kernel->occupancy),
            limit,
            isfinite(kernel->waves) ? rounded_text(kernel->waves) : exact_text(NAN)};
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            grid_set(grid, grid->columns[i], row, cells[i].text);
        struct strbuf text = {0};
        strbuf_format(&text, "%zu: %s", row + 1, kernel->name);
        if (kernel->metric_count && outcome_is_sound(outcome))
            add_kernel_diagnosis(&text, outcome, kernel);
        names_take(&explanation->kernel_names, &text);
    }
}

static void list_lines(struct grid *grid, struct blamed_lines lines)
{
    grid->row_count = lines.count;
    grid->naming_columns = 2;
    struct column *share = grid_add(grid, "", "time", COLUMN_NUMBER);
    struct column *place = grid_add(grid, "", "hot line", COLUMN_TEXT);
    struct column *cause = grid_add(grid, "", "cause", COLUMN_TEXT);
    struct column *source = grid_add(grid, "", "source", COLUMN_TEXT);
    for (size_t row = 0; row < lines.count; row++) {
        const struct blamed_line *blamed = &lines.items[row];
        struct strbuf text = {0};
        add_line_place(&text, blamed->line);
        grid_set(grid, share, row, percent_text(blamed->line->share).text);
        grid_set(grid, place, row, strbuf_text(&text));
        grid_set(grid, cause, row, text_equal(blamed->cause, "unknown") ? "" : blamed->cause);
        grid_set(grid, source, row, blamed->line->text);
        strbuf_free(&text);
    }
}

static void list_culprits(struct strings *culprits, struct blamed_lines lines)
{
    for (size_t i = 0; i < lines.count; i++) {
        struct strbuf text = {0};
        if (!lines.items[i].is_at_fault || !*lines.items[i].line->instruction)
            continue;
        strbuf_add(&text, "The instruction responsible at ");
        add_line_place(&text, lines.items[i].line);
        strbuf_format(&text, " is `%s`.", lines.items[i].line->instruction);
        names_take(culprits, &text);
    }
}

struct short_text counter_text(const struct metric *metric, double value)
{
    if (value == 0)
        return exact_text(0);
    if (metric->is_share)
        return percent_text(value);
    return *metric->unit ? si_text(value, metric->unit)
           : value < 1e4 ? (value == round(value) ? exact_text : rounded_text)(value)
                         : error_text(value);
}

/* The value that the workload declares, for a counter that can be compared with one. */
static struct short_text declared_text(const struct metric *metric, const struct record *record)
{
    const double declared =
        text_equal(metric->name, METRIC_DRAM_BYTES) ? record->work.bytes
        : text_equal(metric->name,
                     text_equal(record->work.unit, "sfu") ? METRIC_SFU_OPS : METRIC_COUNTED_FLOPS)
            ? record->work.executed_ops
            : NAN;
    return declared > 0 ? counter_text(metric, declared) : exact_text(NAN);
}

static bool is_counted(const struct metric *metric, const struct outcome *outcome)
{
    const double value = fields_number(&outcome->metrics, metric->name);
    return metric->group > GROUP_KERNELS && isfinite(value) &&
           (metric->group != GROUP_LOSSES || value > 0);
}

const char *counter_label(const struct metric *metric, struct arena *arena)
{
    return arena_format(arena, "%.*s",
                        (int)(strlen(metric->label) - (*metric->unit ? strlen(" (B)") : 0)),
                        metric->label);
}

static void list_counters(struct grid *grid, const struct outcome *outcome)
{
    static const char *const groups[] = {
        [GROUP_TRAFFIC] = "traffic", [GROUP_WORK] = "work",     [GROUP_USE] = "use",
        [GROUP_ACCESS] = "access",   [GROUP_STALLS] = "stalls", [GROUP_LOSSES] = "estimates"};
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        grid->row_count += is_counted(metric, outcome);
    grid->naming_columns = 2;
    const bool from_counters = outcome->record->gpu && outcome_has_counters(outcome);
    struct column *group = grid_add(grid, "", from_counters ? "counters" : "figures", COLUMN_TEXT);
    struct column *label = grid_add(grid, "", "per call", COLUMN_TEXT);
    struct column *counted = grid_add(grid, "", from_counters ? "counted" : "value", COLUMN_NUMBER);
    struct column *declared = grid_add(grid, "", "declared", COLUMN_NUMBER);
    struct column *name = grid_add(grid, "", "metric", COLUMN_TEXT);
    size_t row = 0;
    enum metric_group last = GROUP_NONE;
    for (const struct metric *metric = known_metrics; metric->name; metric++) {
        if (!is_counted(metric, outcome))
            continue;
        grid_set(grid, group, row, metric->group == last ? "" : groups[metric->group]);
        grid_set(grid, label, row, counter_label(metric, &grid->arena));
        grid_set(grid, counted, row,
                 counter_text(metric, fields_number(&outcome->metrics, metric->name)).text);
        grid_set(grid, declared, row, declared_text(metric, outcome->record).text);
        grid_set(grid, name, row++, metric->name);
        last = metric->group;
    }
}

static void remark_on(struct strings *remarks, const struct outcome *outcome)
{
    struct strbuf text = {0};
    const struct diagnosis diagnosis = diagnosis_of(outcome);
    add_diagnosis(&text, outcome, NULL);
    const char *advice = advice_on(diagnosis.limiter, outcome->record->gpu);
    /* A verdict gives it only for a fault. */
    if (!diagnosis.is_fault && *advice)
        strbuf_format(&text, " To go faster, %c%s", tolower((unsigned char)*advice), advice + 1);
    if (text.length)
        names_take(remarks, &text);
    struct strings warnings = outcome_warnings(outcome);
    strbuf_format(&text, "A call takes %s. ", si_text(outcome->seconds.median, "s").text);
    if (outcome->suspect) {
        strbuf_add(&text, "There is no diagnosis, because the case is suspect");
        add_suspicions(&text, &warnings);
    } else {
        strbuf_format(&text, "Limiter: %s.", diagnosis.limiter);
    }
    names_take(remarks, &text);
    if (strings_find(&warnings, WARNING_OVERSTATED_WORK) >= 0)
        strings_add(remarks, warning_explanation(WARNING_OVERSTATED_WORK));
    strings_free(&warnings);
    if (!isfinite(outcome->ceiling->bytes_per_s))
        strings_add(remarks, "The run measured no ceilings, which most diagnoses need.");
    const bool gpu = outcome->record->gpu;
    if (gpu && !outcome_kernels(outcome)->is_known)
        strings_add(remarks, "Its kernels were not recorded.");
    const struct record *round = outcome_sampled_round(outcome);
    const char *problem = gpu ? round->host->counters_problem : round->lines_problem;
    if (!outcome_has_counters(outcome) && !outcome->suspect)
        strings_format(remarks,
                       *problem
                           ? "It has no %s: %s."
                           : "It has no %s. To get them, run it with measure-counters = yes.%s",
                       gpu ? "counters" : "hot lines", problem);
    if (gpu && *round->lines_problem)
        strings_format(remarks, "Some of its lines could not be analysed: %s.",
                       round->lines_problem);
    if (gpu && round->lines.are_estimated)
        strings_add(remarks, "Its warps were not sampled, so each line's share of the time is "
                             "estimated from the instructions that it executes.");
    strbuf_free(&text);
}

struct explanation explanation_of(const struct outcome *outcome)
{
    struct strbuf heading = {0};
    add_case(&heading, outcome);
    const struct record *record = outcome->record;
    for (size_t i = 0; record->phase == PHASE_FINAL && i < record->tuning.count; i++)
        if (!record->tuning.items[i].is_set)
            strbuf_format(&heading, " %s=%s", record->tuning.items[i].label,
                          record->tuning.items[i].text);
    struct explanation explanation = {.heading = strbuf_take(&heading)};
    remark_on(&explanation.remarks, outcome);
    const struct blamed_lines lines = blamed_lines_of(outcome);
    list_lines(&explanation.lines, lines);
    list_culprits(&explanation.culprits, lines);
    free(lines.items);
    list_kernels(&explanation, outcome);
    list_counters(&explanation.counters, outcome);
    return explanation;
}

void explanation_free(struct explanation *explanation)
{
    free(explanation->heading);
    strings_free(&explanation->remarks);
    strings_free(&explanation->kernel_names);
    strings_free(&explanation->culprits);
    grid_free(&explanation->lines);
    grid_free(&explanation->kernels);
    grid_free(&explanation->counters);
}

void print_explanation(FILE *to, const struct outcome *outcome)
{
    struct explanation explanation = explanation_of(outcome);
    print_wrapped(to, "== ", explanation.heading);
    for (size_t i = 0; i < explanation.remarks.count; i++)
        print_wrapped(to, "- ", explanation.remarks.items[i]);
    if (explanation.lines.row_count) {
        putc('\n', to);
        grid_print(to, &explanation.lines);
    }
    for (size_t i = 0; i < explanation.culprits.count; i++) {
        fputs(i ? "" : "\n", to);
        print_wrapped(to, "", explanation.culprits.items[i]);
    }
    if (explanation.kernels.row_count) {
        putc('\n', to);
        grid_print(to, &explanation.kernels);
        putc('\n', to);
    }
    for (size_t i = 0; i < explanation.kernel_names.count; i++)
        print_wrapped(to, "", explanation.kernel_names.items[i]);
    if (explanation.counters.row_count) {
        putc('\n', to);
        grid_print(to, &explanation.counters);
    }
    explanation_free(&explanation);
}
