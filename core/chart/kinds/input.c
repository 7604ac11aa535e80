#include "chart/kinds/input.h"

#include "chart/kinds/annotations.h"
#include "util/arena.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/strbuf.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static void leave_out(struct chart_input *input, size_t count, const char *what, const char *reason)
{
    if (count)
        names_add(&input->left_out, arena_format(&input->figure->arena, "%zu %s%s %s", count, what,
                                                 plural((double)count), reason));
}

void chart_input_free(struct chart_input *input)
{
    names_free(&input->left_out);
    roles_free(&input->roles);
    cases_free(&input->drawn);
    free(input->roofs);
    free(input->places);
}

bool keep_cases(struct chart_input *input,
                bool (*can_draw)(const struct chart_case *, const void *), const void *context,
                const char *reason)
{
    struct chart_cases kept = {0};
    for (size_t i = 0; i < input->drawn.count; i++)
        if (can_draw(input->drawn.items[i], context))
            cases_add(&kept, input->drawn.items[i]);
    leave_out(input, input->drawn.count - kept.count, "case", reason);
    cases_free(&input->drawn);
    input->drawn = kept;
    return kept.count > 0;
}

static bool is_on_axis(const struct axis *axis, double value)
{
    return value >= axis->min && value <= axis->max;
}

void fit_axes(struct chart_input *input)
{
    struct figure *figure = input->figure;
    const struct chart_spec *spec = input->spec;
    include_annotations(input);
    axis_fit(&figure->x, figure->sideways ? &spec->y_axis : &spec->x_axis);
    axis_fit(&figure->y, figure->sideways ? &spec->x_axis : &spec->y_axis);
    size_t beyond = 0;
    leave_out(input, add_annotations(input), "marking", "beyond the axes");
    for (size_t i = 0; i < figure->series_count; i++) {
        const struct series *series = &figure->series[i];
        for (size_t j = 0; j < series->point_count; j++)
            beyond += !is_on_axis(&figure->y, series->points[j].y) ||
                      (series->mark != MARK_LEVEL && !is_on_axis(&figure->x, series->points[j].x));
    }
    leave_out(input, beyond, "point", "beyond the axes");
}

static void add_device(struct tally *devices, const struct record *record)
{
    if (*record_device_name(record))
        tally_add(devices, record_device_name(record));
}

/* Folders that were measured on the same devices share a sentence. */
static void note_machines(struct chart_input *input)
{
    const struct chart_cases *drawn = &input->drawn;
    struct arena *arena = &input->figure->arena;
    struct tally machines = {0};
    struct names *folders = allocate_zeroed(drawn->count, sizeof *folders);
    size_t folder_count = 0;
    for (size_t end = 0; end < drawn->count; folder_count++) {
        const char *folder = drawn->items[end]->folder;
        struct tally devices = {0};
        for (; end < drawn->count && drawn->items[end]->folder == folder; end++) {
            const struct outcome *outcome = drawn->items[end]->outcome;
            add_device(&devices, outcome->record);
            if (is_against_baseline(input->spec))
                add_device(&devices, outcome->baseline->record);
        }
        names_add(&folders[tally_add(&machines, arena_list(arena, &devices.names, 4))], folder);
        tally_free(&devices);
    }
    for (size_t i = 0; i < machines.names.count; i++) {
        const char *list =
            folder_count > 1 && machines.names.count == 1 ? "" : arena_list(arena, &folders[i], 4);
        figure_note(input->figure, "%s%s%s.", list, *list ? ": " : "", machines.names.items[i]);
        names_free(&folders[i]);
    }
    free(folders);
    tally_free(&machines);
}

const char *variant_label(const struct chart_input *input, const struct record *record)
{
    const char *label = spec_label(input->spec, record->variant);
    return label ? label : record->variant;
}

void note_variants(struct chart_input *input, bool (*applies)(const struct record *),
                   const char *what)
{
    struct tally variants = {0};
    for (size_t i = 0; i < input->drawn.count; i++)
        if (applies(input->drawn.items[i]->outcome->record))
            tally_add(&variants, variant_label(input, input->drawn.items[i]->outcome->record));
    if (variants.names.count)
        figure_note(input->figure, "%s: %s.", what,
                    arena_list(&input->figure->arena, &variants.names, 4));
    tally_free(&variants);
}

static bool won_a_search(const struct record *record)
{
    return record->phase == PHASE_FINAL;
}

static bool is_imported(const struct record *record)
{
    return *record->host->imported;
}

static void note_suspects(struct chart_input *input)
{
    for (size_t i = 0; i < input->drawn.count; i++) {
        if (input->drawn.items[i]->outcome->suspect) {
            figure_note(input->figure,
                        "Grey is suspect: its time or its check cannot be believed.");
            return;
        }
    }
}

/* What `best` came to, for the cases and the baselines that are drawn. */
static void note_picks(struct chart_input *input)
{
    struct tally libraries = {0};
    int fewest = INT_MAX, most = 0;
    for (size_t i = 0; i < 2 * input->drawn.count; i++) {
        const struct outcome *own = input->drawn.items[i / 2]->outcome;
        const struct outcome *outcome = i % 2 ? own->baseline : own;
        if (!outcome || (i % 2 && !is_against_baseline(input->spec)))
            continue;
        const struct record *record = outcome->record;
        if (record->picked.count)
            tally_add(&libraries, pick_text(record).text);
        if (text_equal(record->threads_setting, "best")) {
            fewest = record->threads < fewest ? record->threads : fewest;
            most = record->threads > most ? record->threads : most;
        }
    }
    struct arena *arena = &input->figure->arena;
    const char *threads = !most            ? ""
                          : fewest == most ? arena_format(arena, "%d thread%s", most, plural(most))
                                           : arena_format(arena, "%d to %d threads", fewest, most);
    const char *picks = arena_pair(arena, arena_list(arena, &libraries.names, 4), threads);
    if (*picks)
        figure_note(input->figure, "Best, for each case: %s.", picks);
    tally_free(&libraries);
}

void note_conditions(struct chart_input *input)
{
    struct arena *arena = &input->figure->arena;
    const struct roles *roles = &input->roles;
    const char *conditions = "";
    for (size_t i = 0; i < roles->constant.count; i++) {
        const struct key *key = &roles->constant.items[i];
        const char *phrase = "";
        for (size_t j = 0; j < input->drawn.count && !*phrase; j++)
            phrase = key_phrase(key, input->drawn.items[j], arena);
        /* Labels give the threads. */
        if (!text_equal(key->name, "threads"))
            conditions = arena_pair(arena, conditions, phrase);
    }
    for (size_t i = 0; i < roles->carried.count; i++)
        conditions = arena_pair(
            arena, conditions,
            roles->scattered
                ? arena_format(arena, "a point for each %s", roles->carried.items[i].name)
                : arena_format(arena, "%s varies with %s", roles->carried.items[i].name,
                               roles->x.items[0].name));
    note_machines(input);
    if (*conditions)
        figure_note(input->figure, "Setting: %s.", conditions);
    if (input->repeated && *input->repeated)
        figure_note(input->figure, "Throughout: %s.", input->repeated);
    if (input->renamed && *input->renamed)
        figure_note(input->figure, "%s.", input->renamed);
    note_picks(input);
    note_variants(input, is_imported, "Imported, and not verified");
    bool has_imported_baseline = false;
    for (size_t i = 0; is_against_baseline(input->spec) && i < input->drawn.count; i++)
        has_imported_baseline |= is_imported(input->drawn.items[i]->outcome->baseline->record);
    if (has_imported_baseline)
        figure_note(input->figure, "The baseline was imported, and not verified.");
    if (!has_trait(input->spec, CHART_IS_NO_PLOT))
        note_suspects(input);
    if (!has_trait(input->spec, CHART_ERROR_ON_X | CHART_IS_NO_PLOT))
        note_variants(input, record_is_reduced_precision, "In lower precision");
    if (!has_trait(input->spec, CHART_ONE_SEARCH))
        note_variants(input, won_a_search, "Tuned for each case");
}

void note_points(struct chart_input *input)
{
    const char *keys = keys_names(&input->roles.x, &input->figure->arena);
    if (*keys && input->figure->callout_count == 0)
        figure_note(input->figure, "Points step through %s.", keys);
}

void note_intervals(struct chart_input *input)
{
    bool within = false, between = false;
    size_t without = 0;
    for (size_t i = 0; i < input->drawn.count; i++) {
        const struct outcome *outcome = input->drawn.items[i]->outcome;
        if (isfinite(outcome->seconds.low))
            *(outcome->round_count > 1 ? &between : &within) = true;
        else
            without++;
    }
    if (!within && !between) {
        figure_note(input->figure, "Too few samples for intervals.");
        return;
    }
    figure_note(input->figure, "95%% intervals %s%s%s%s.", within ? "within one process" : "",
                within && between ? " or " : "", between ? "between rounds" : "",
                without ? ", where samples sufficed" : "");
}

static void list_status(struct chart_input *input, enum case_status status)
{
    static const char *const words[] = {
        [STATUS_WRONG] = "wrong",    [STATUS_CRASHED] = "crashed", [STATUS_TIMEOUT] = "timed out",
        [STATUS_ERROR] = "in error", [STATUS_SKIPPED] = "skipped",
    };
    struct arena *arena = &input->figure->arena;
    struct tally variants = {0};
    size_t count = 0;
    for (size_t i = 0; i < input->all->count; i++) {
        const struct record *record = input->all->items[i]->outcome->record;
        if (record->status == status) {
            tally_add(&variants, record->variant);
            count++;
        }
    }
    leave_out(input, count, "case",
              arena_format(arena, "%s (%s)", words[status], arena_list(arena, &variants.names, 3)));
    tally_free(&variants);
}

void note_left_out(struct chart_input *input)
{
    for (enum case_status status = STATUS_WRONG; status <= STATUS_SKIPPED; status++)
        list_status(input, status);
    if (input->left_out.count)
        figure_note(input->figure, "Not drawn: %s.",
                    arena_adopt(&input->figure->arena, names_join(&input->left_out, "; ")));
}

const char *drawn_gpu_noun(const struct chart_input *input)
{
    const char *noun = NULL;
    for (size_t i = 0; i < input->drawn.count; i++) {
        const struct record *record = input->drawn.items[i]->outcome->record;
        if (record->gpu)
            noun = !noun || text_equal(noun, record_device_noun(record))
                       ? record_device_noun(record)
                       : "Device";
    }
    return noun;
}
