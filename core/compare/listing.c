/* A comparison as `compare` prints it. */
#include "compare/changes.h"

#include "present/grid.h"
#include "present/wording.h"
#include "util/memory.h"
#include "util/number_text.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    const char *in_row, *in_summary;
} kind_names[CHANGE_KINDS] = {
    [CHANGE_SLOWER] = {"SLOWER", "slower"},
    [CHANGE_BROKEN] = {"BROKEN", "broken"},
    [CHANGE_SUSPECT] = {"SUSPECT", "now suspect"},
    [CHANGE_MISSING] = {"missing", "missing"},
    [CHANGE_UNCLEAR] = {"unclear", "unclear"},
    [CHANGE_FASTER] = {"faster", "faster"},
    [CHANGE_SAME] = {"", "within the threshold"},
    [CHANGE_ADDED] = {"new", "new"},
    [CHANGE_MENDED] = {"fixed", "no longer suspect"},
    [CHANGE_FAILING] = {"fails", "failing with no earlier result"},
};

static const struct outcome *either_side(const struct change *change)
{
    return change->after ? change->after : change->before;
}

static struct short_text change_text(double ratio)
{
    struct short_text out = {""};
    const double percent = 100 * (ratio - 1);
    if (isfinite(percent))
        snprintf(out.text, sizeof out.text, fabs(percent) < 99.95 ? "%+.1f%%" : "%+.6g%%",
                 fabs(percent) < 0.05    ? 0
                 : fabs(percent) < 99.95 ? percent
                                         : round(percent));
    return out;
}

static void set_side(struct grid *grid, struct column *column, size_t row,
                     const struct outcome *side)
{
    if (side && outcome_is_ok(side))
        grid_set(grid, column, row, si_text(side->seconds.median, "s").text);
    else
        grid_set(grid, column, row, side ? status_name(side->record->status) : "-");
}

static void print_table(struct listing to, const struct change *changes, size_t count)
{
    struct grid grid = {.row_count = count, .naming_columns = 2};
    struct column *settings = grid_add(&grid, "", "case", COLUMN_TEXT);
    struct column *variant = grid_add(&grid, "", "variant", COLUMN_TEXT);
    grid.naming_columns = grid.column_count;
    struct column *before = grid_add(&grid, "", "old", COLUMN_QUANTITY);
    struct column *after = grid_add(&grid, "", "new", COLUMN_QUANTITY);
    struct column *ratio = grid_add(&grid, "", "change", COLUMN_QUANTITY);
    struct column *interval = grid_add(&grid, "", "interval", COLUMN_QUANTITY);
    struct column *kind = grid_add(&grid, "", "", COLUMN_TEXT);
    struct strbuf cell = {0};
    for (size_t row = 0; row < count; row++) {
        const struct change *change = &changes[row];
        strbuf_clear(&cell);
        add_settings(&cell, either_side(change)->record);
        grid_set(&grid, settings, row, strbuf_text(&cell) + (cell.length > 0));
        strbuf_clear(&cell);
        add_variant(&cell, either_side(change));
        grid_set(&grid, variant, row, strbuf_text(&cell));
        set_side(&grid, before, row, change->before);
        set_side(&grid, after, row, change->after);
        grid_set(&grid, ratio, row, change_text(change->ratio.median).text);
        strbuf_clear(&cell);
        if (isfinite(change->ratio.low + change->ratio.high))
            strbuf_format(&cell, "%s to %6s", change_text(change->ratio.low).text,
                          change_text(change->ratio.high).text);
        grid_set(&grid, interval, row, strbuf_text(&cell));
        strbuf_clear(&cell);
        strbuf_add(&cell, kind_names[change->kind].in_row);
        if (change->kind != CHANGE_SUSPECT && change->after && change->after->suspect) {
            strbuf_separate(&cell, ", ");
            strbuf_add(&cell, "suspect");
        }
        grid_set(&grid, kind, row, strbuf_text(&cell));
    }
    strbuf_free(&cell);
    list_table(to, either_side(changes)->record->experiment, &grid);
    grid_free(&grid);
}

static void print_method(struct listing to, const struct comparison *comparison)
{
    size_t judged = 0, floored = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        judged += !isnan(comparison->changes[i].ratio.median);
        floored += comparison->changes[i].uses_floor;
    }
    struct strbuf text = {0};
    strbuf_add(&text, "The change is in the time per call, so + means slower.");
    if (floored < judged)
        strbuf_add(&text, " Intervals are 95% confidence intervals over the rounds.");
    if (floored)
        strbuf_format(
            &text,
            " %s only one round, so perflab assumes noise of %g%% on the CPU and %g%% on the "
            "GPU. To measure the noise instead, set run-rounds or use --live.",
            floored < judged ? "Some cases have" : "At least one of the runs has",
            100 * comparison->thresholds.cpu_floor, 100 * comparison->thresholds.gpu_floor);
    list_paragraph(to, strbuf_text(&text));
    strbuf_free(&text);
}

/* Of the cases judged by the noise floor, those whose own samples already scatter beyond it. */
static size_t count_noisier_than_floor(const struct comparison *comparison)
{
    size_t count = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct change *change = &comparison->changes[i];
        count += change->uses_floor && fmax(interval_noise(change->before->seconds),
                                            interval_noise(change->after->seconds)) >
                                           noise_floor_of(&comparison->thresholds, change->after);
    }
    return count;
}

struct strings all_warnings(const struct comparison *comparison)
{
    struct strings warnings = comparison_warnings(comparison);
    if (comparison->before->missing_records)
        strings_add(&warnings, "The old run is unfinished.");
    if (comparison->after->missing_records)
        strings_add(&warnings, "The new run is unfinished.");
    const size_t noisy = count_noisier_than_floor(comparison);
    if (noisy) {
        struct strbuf line = {0};
        strbuf_format(&line,
                      "%zu case%s noisier than perflab assumes, so this machine may give false "
                      "alarms. Use --live, or raise --noise-floor.",
                      noisy, noisy == 1 ? " is" : "s are");
        names_take(&warnings, &line);
    }
    return warnings;
}

static void print_warnings(struct listing to, const struct comparison *comparison)
{
    struct strings warnings = all_warnings(comparison);
    if (warnings.count)
        list_heading(to, "Warnings");
    for (size_t i = 0; i < warnings.count; i++)
        list_item(to, warnings.items[i]);
    strings_free(&warnings);
}

static void print_reasons(struct listing to, const struct comparison *comparison,
                          enum change_kind kind, const char *heading)
{
    if (comparison->totals[kind])
        list_heading(to, heading);
    for (size_t i = 0; i < comparison->count; i++) {
        if (comparison->changes[i].kind != kind)
            continue;
        const struct outcome *after = comparison->changes[i].after;
        struct strbuf line = {0};
        add_case(&line, after);
        if (kind == CHANGE_BROKEN && outcome_is_ok(after))
            strbuf_add(&line, ": the reference now gives a different answer for the same inputs");
        else
            add_reason(&line, after);
        list_item(to, strbuf_text(&line));
        strbuf_free(&line);
    }
}

void add_gate_result(struct strbuf *to, bool passes, const struct strbuf *counts, double threshold)
{
    strbuf_format(to, "%s: %s. The threshold is %g%%.", passes ? "Passed" : "FAILED",
                  counts->length ? strbuf_text(counts) : "no cases", 100 * threshold);
}

static void add_largest_slowdown(struct strbuf *to, const struct comparison *comparison)
{
    const struct change *worst = NULL;
    for (const struct change *change = comparison->changes;
         change < comparison->changes + comparison->count; change++)
        if (change->kind == CHANGE_SLOWER && (!worst || change->ratio.median > worst->ratio.median))
            worst = change;
    if (!worst)
        return;
    strbuf_format(to, " The %sslowdown is %s, in ",
                  comparison->totals[CHANGE_SLOWER] > 1 ? "largest " : "",
                  change_text(worst->ratio.median).text);
    add_case(to, worst->after);
    strbuf_add(to, ".");
}

static void print_summary(struct listing to, const struct comparison *comparison)
{
    const size_t *totals = comparison->totals;
    struct strbuf counts = {0};
    for (size_t kind = 0; kind < CHANGE_KINDS; kind++) {
        if (!totals[kind])
            continue;
        strbuf_separate(&counts, ", ");
        strbuf_format(&counts, "%zu %s", totals[kind], kind_names[kind].in_summary);
    }
    struct strbuf text = {0};
    add_gate_result(&text, comparison_passes(comparison), &counts,
                    comparison->thresholds.threshold);
    add_largest_slowdown(&text, comparison);
    if (comparison->timed == 0)
        strbuf_add(&text, " There is nothing to compare, because no case is ok in both folders.");
    else if (totals[CHANGE_MISSING] && !comparison->thresholds.allow_missing)
        strbuf_add(&text, " To let missing cases pass, add --allow-missing.");
    list_paragraph(to, strbuf_text(&text));
    strbuf_free(&text);
    strbuf_free(&counts);
}

static void print_folder(struct listing to, const char *side, const struct study *study)
{
    struct strbuf version = {0};
    add_version(&version, study->results);
    char *line = format_text(version.length ? "%s: %s (%s)" : "%s: %s%s", side,
                             study->results->folder, strbuf_text(&version));
    char *clean = clean_text(line);
    if (to.is_markdown)
        list_item(to, clean);
    else
        fprintf(to.to, "%s\n", clean);
    free(clean);
    free(line);
    strbuf_free(&version);
}

static void print_tables(struct listing to, const struct change *changes, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *experiment = either_side(&changes[first])->record->experiment;
        while (end < count &&
               text_equal(either_side(&changes[end])->record->experiment, experiment))
            end++;
        print_table(to, changes + first, end - first);
    }
}

void print_measured_changes(FILE *to, const struct comparison *comparison)
{
    const struct listing listing = {.to = to};
    struct change *measured = NULL;
    size_t count = 0;
    bool has_other_answer = false, has_other_inputs = false;
    for (const struct change *change = comparison->changes;
         change < comparison->changes + comparison->count; change++) {
        if (!change->after || *change->after->record->kept_from)
            continue;
        *APPEND(measured, count) = *change;
        has_other_answer |= change->kind == CHANGE_BROKEN && outcome_is_ok(change->after);
        has_other_inputs |= change->before && islessgreater(change->before->record->inputs_checksum,
                                                            change->after->record->inputs_checksum);
    }
    if (count) {
        print_folder(listing, "Changes in the time of a call since", comparison->before);
        print_tables(listing, measured, count);
        if (has_other_inputs)
            list_paragraph(listing,
                           "The inputs have changed, so the old and new times are not comparable.");
        if (has_other_answer)
            list_paragraph(listing,
                           "The reference now gives a different answer for the same inputs.");
        putc('\n', to);
    }
    free(measured);
}

void print_comparison(struct listing to, const struct comparison *comparison)
{
    /* A web page is read from its top, and a terminal shows the end. */
    if (to.is_markdown) {
        print_summary(to, comparison);
        putc('\n', to.to);
    }
    print_folder(to, "old", comparison->before);
    print_folder(to, "new", comparison->after);
    print_tables(to, comparison->changes, comparison->count);
    if (comparison->timed)
        print_method(to, comparison);
    print_reasons(to, comparison, CHANGE_BROKEN, "No longer ok");
    print_reasons(to, comparison, CHANGE_SUSPECT, "Now suspect");
    print_warnings(to, comparison);
    if (!to.is_markdown)
        print_summary(to, comparison);
}
