#include "present/side_by_side.h"

#include "present/blamed_lines.h"
#include "present/diagnosis.h"
#include "present/explanation.h"
#include "present/problem_groups.h"
#include "present/wording.h"
#include "util/memory.h"

#include <math.h>

/* Less is within what sampling and counting vary by. */
#define NOTABLE_RATIO 1.25
#define NOTABLE_SHARE 0.1

enum {
    OWN_ROWS = 4
};

static bool differs(const struct metric *metric, const struct outcome *const pair[2])
{
    const double a = fields_number(&pair[0]->metrics, metric->name);
    const double b = fields_number(&pair[1]->metrics, metric->name);
    return metric->group != GROUP_NONE && isfinite(a + b) &&
           (metric->is_share ? fabs(a - b) >= NOTABLE_SHARE
                             : fmax(a, b) > NOTABLE_RATIO * fmin(a, b));
}

static void add_column(struct grid *grid, const struct outcome *const pair[2], int side)
{
    const struct outcome *outcome = pair[side];
    struct column *column =
        grid_add(grid, "", arena_adopt(&grid->arena, outcome_label(outcome)), COLUMN_NUMBER);
    const struct blamed_lines lines = blamed_lines_of(outcome);
    struct strbuf place = {0};
    if (lines.count)
        add_line_place(&place, lines.items->line);
    size_t row = 0;
    grid_set(grid, column, row++, si_text(outcome->seconds.median, "s").text);
    grid_set(grid, column, row++, percent_text(outcome->roof.share).text);
    grid_set(grid, column, row++, diagnosis_of(outcome).limiter);
    grid_set(grid, column, row++, strbuf_text(&place));
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        if (differs(metric, pair))
            grid_set(grid, column, row++,
                     counter_text(metric, fields_number(&outcome->metrics, metric->name)).text);
    strbuf_free(&place);
    free(lines.items);
}

static void print_pair(FILE *to, const struct outcome *const pair[2])
{
    static const char *const labels[OWN_ROWS] = {"Time", "Share of the roof", "Limiter",
                                                 "First hot line"};
    struct grid grid = {.row_count = OWN_ROWS};
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        grid.row_count += differs(metric, pair);
    struct column *label = grid_add(&grid, "", "what differs", COLUMN_TEXT);
    size_t row = 0;
    for (; row < OWN_ROWS; row++)
        grid_set(&grid, label, row, labels[row]);
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        if (differs(metric, pair))
            grid_set(&grid, label, row++, counter_label(metric, &grid.arena));
    add_column(&grid, pair, 0);
    add_column(&grid, pair, 1);
    struct strbuf heading = {0};
    add_case(&heading, pair[0]);
    strbuf_format(&heading, ", beside %s", pair[1]->record->variant);
    putc('\n', to);
    print_wrapped(to, "== ", strbuf_text(&heading));
    putc('\n', to);
    grid_print(to, &grid);
    strbuf_free(&heading);
    grid_free(&grid);
}

void print_side_by_side(FILE *to, const struct study_part *part, const struct outcome_list *cases)
{
    struct varying_keys varying = varying_keys_of(part);
    struct problem_groups problems = problems_of(&varying);
    for (size_t p = 0; p < problems.count; p++) {
        struct outcome_list found = {0};
        for (size_t i = 0; i < problems.items[p]->count; i++)
            if (outcome_is_among(problems.items[p]->results[i], cases))
                *APPEND(found.items, found.count) = problems.items[p]->results[i];
        if (found.count == 2)
            print_pair(to, found.items);
        free(found.items);
    }
    problems_free(&problems);
    varying_keys_free(&varying);
}
