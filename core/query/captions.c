#include "query/captions.h"

#include "util/memory.h"
#include "util/scan.h"

#include <limits.h>
#include <stdlib.h>

static bool is_against_baseline(const struct query *query)
{
    return query->baseline_text || query->measure.kind == MEASURE_SPEEDUP;
}

static void add_device(struct tally *devices, const struct record *record)
{
    if (*record_device_name(record))
        tally_add(devices, record_device_name(record));
}

/* Folders that were measured on the same devices share a sentence. */
static void note_machines(struct view *view)
{
    const struct cases *shown = &view->shown;
    struct arena *arena = view->arena;
    struct tally machines = {0};
    struct strings *folders = allocate_zeroed(shown->count, sizeof *folders);
    size_t folder_count = 0;
    for (size_t end = 0; end < shown->count; folder_count++) {
        const char *folder = shown->items[end]->folder;
        struct tally devices = {0};
        for (; end < shown->count && shown->items[end]->folder == folder; end++) {
            const struct outcome *outcome = shown->items[end]->outcome;
            add_device(&devices, outcome->record);
            if (is_against_baseline(view->query))
                add_device(&devices, outcome->baseline->record);
        }
        strings_add(&folders[tally_add(&machines, arena_list(arena, &devices.names, 4))], folder);
        tally_free(&devices);
    }
    for (size_t i = 0; i < machines.names.count; i++) {
        const char *list =
            folder_count > 1 && machines.names.count == 1 ? "" : arena_list(arena, &folders[i], 4);
        strings_format(view->caption, "%s%s%s.", list, *list ? ": " : "", machines.names.items[i]);
        strings_free(&folders[i]);
    }
    free(folders);
    tally_free(&machines);
}

void note_variants(struct view *view, bool (*applies)(const struct record *), const char *what)
{
    struct tally variants = {0};
    for (size_t i = 0; i < view->shown.count; i++)
        if (applies(view->shown.items[i]->outcome->record))
            tally_add(&variants, variant_label(view, view->shown.items[i]->outcome->record));
    if (variants.names.count)
        strings_format(view->caption, "%s: %s.", what, arena_list(view->arena, &variants.names, 4));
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

/* The libraries and thread counts that `best` chose, for the cases shown and their baselines. */
static void note_picks(struct view *view)
{
    struct tally libraries = {0};
    int fewest = INT_MAX, most = 0;
    for (size_t i = 0; i < 2 * view->shown.count; i++) {
        const struct outcome *own = view->shown.items[i / 2]->outcome;
        const struct outcome *outcome = i % 2 ? own->baseline : own;
        if (!outcome || (i % 2 && !is_against_baseline(view->query)))
            continue;
        const struct record *record = outcome->record;
        if (record->picked.count)
            tally_add(&libraries, pick_text(record).text);
        if (text_equal(record->threads_setting, "best")) {
            fewest = record->threads < fewest ? record->threads : fewest;
            most = record->threads > most ? record->threads : most;
        }
    }
    struct arena *arena = view->arena;
    const char *threads = !most            ? ""
                          : fewest == most ? arena_format(arena, "%d thread%s", most, plural(most))
                                           : arena_format(arena, "%d to %d threads", fewest, most);
    const char *picks = arena_pair(arena, arena_list(arena, &libraries.names, 4), threads);
    if (*picks)
        strings_format(view->caption, "Best, for each case: %s.", picks);
    tally_free(&libraries);
}

void note_setting(struct view *view)
{
    struct arena *arena = view->arena;
    const struct roles *roles = &view->roles;
    const char *conditions = "";
    const bool of_suite = is_suite(&view->shown);
    for (size_t i = 0; i < roles->constant.count; i++) {
        const struct key *key = &roles->constant.items[i];
        const char *phrase = "";
        for (size_t j = 0; j < view->shown.count && !*phrase; j++)
            phrase = key_phrase(key, view->shown.items[j], arena);
        /* A parameter of one workload is no setting of a whole suite. */
        if (of_suite && key->users < view->shown.count &&
            !names_alternatives(&view->shown, key->name))
            continue;
        /* The thread count is in the labels instead. */
        if (!text_equal(key->name, "threads"))
            conditions = arena_pair(arena, conditions, phrase);
    }
    for (size_t i = 0; !workload_key(&roles->x) && i < roles->carried.count; i++)
        conditions = arena_pair(
            arena, conditions,
            roles->scattered
                ? arena_format(arena, "a point for each %s", key_heading(&roles->carried.items[i]))
                : arena_format(arena, "%s varies with %s", key_heading(&roles->carried.items[i]),
                               key_heading(roles->x.items)));
    note_machines(view);
    if (*conditions)
        strings_format(view->caption, "Setting: %s.", conditions);
    if (view->repeated && *view->repeated)
        strings_format(view->caption, "Throughout: %s.", view->repeated);
    if (view->unlabelled && *view->unlabelled)
        strings_format(view->caption, "%s.", view->unlabelled);
    note_picks(view);
    note_variants(view, is_imported, "Imported, and not verified");
    bool has_imported_baseline = false;
    for (size_t i = 0; is_against_baseline(view->query) && i < view->shown.count; i++)
        has_imported_baseline |= is_imported(view->shown.items[i]->outcome->baseline->record);
    if (has_imported_baseline)
        strings_format(view->caption, "The baseline was imported, and not verified.");
}

const char *prose_list(struct arena *arena, const struct strings *names, size_t most)
{
    if (names->count < 2 || names->count > most)
        return arena_list(arena, names, most);
    return arena_format(arena, "%s and %s",
                        arena_list(arena, &(struct strings){names->items, names->count - 1}, most),
                        names->items[names->count - 1]);
}

const char *grouped_settings(struct arena *arena, const struct strings *names,
                             const struct strings *settings)
{
    struct strings parts = {0};
    for (size_t i = 0; i < settings->count; i++) {
        if (strings_find(settings, settings->items[i]) != (long)i)
            continue;
        struct strings own = {0};
        for (size_t k = i; k < settings->count; k++)
            if (text_equal(settings->items[k], settings->items[i]))
                add_once(&own, names->items[k]);
        strings_format(&parts, "%s: %s", prose_list(arena, &own, own.count), settings->items[i]);
        strings_free(&own);
    }
    const char *text = arena_adopt(arena, strings_join(&parts, "; "));
    strings_free(&parts);
    return text;
}

void note_tuned(struct view *view)
{
    note_variants(view, won_a_search, "Tuned for each case");
}

const char *interval_source(const struct outcome *outcome)
{
    return !isfinite(outcome->seconds.low)  ? NULL
           : outcome->round_count > 1       ? "between rounds"
           : outcome->record->is_from_turns ? "between repeats"
                                            : "within one process";
}

void note_intervals(struct view *view)
{
    struct strings sources = {0};
    bool lacks_some = false;
    for (size_t i = 0; i < view->shown.count; i++) {
        const char *source = interval_source(view->shown.items[i]->outcome);
        lacks_some |= !source;
        if (source)
            add_once(&sources, source);
    }
    if (sources.count)
        strings_format(view->caption, "95%% intervals %s%s.",
                       arena_adopt(view->arena, strings_join(&sources, " or ")),
                       lacks_some ? ", where samples sufficed" : "");
    else
        strings_add(view->caption, "Too few samples for intervals.");
    strings_free(&sources);
}

static void list_status(struct view *view, enum case_status status)
{
    static const char *const words[] = {
        [STATUS_WRONG] = "wrong",    [STATUS_CRASHED] = "crashed", [STATUS_TIMEOUT] = "timed out",
        [STATUS_ERROR] = "in error", [STATUS_SKIPPED] = "skipped",
    };
    struct arena *arena = view->arena;
    struct tally variants = {0};
    size_t count = 0;
    for (size_t i = 0; i < view->all->count; i++) {
        const struct record *record = view->all->items[i]->outcome->record;
        if (record->status == status) {
            tally_add(&variants, record->variant);
            count++;
        }
    }
    leave_out(view, count, "case",
              arena_format(arena, "%s (%s)", words[status], arena_list(arena, &variants.names, 3)));
    tally_free(&variants);
}

void note_left_out(struct view *view)
{
    for (enum case_status status = STATUS_WRONG; status <= STATUS_SKIPPED; status++)
        list_status(view, status);
    if (view->left_out.count)
        strings_format(view->caption, "Not drawn: %s.",
                       arena_adopt(view->arena, strings_join(&view->left_out, "; ")));
}

const char *shown_gpu_noun(const struct view *view)
{
    const char *noun = NULL;
    for (size_t i = 0; i < view->shown.count; i++) {
        const struct record *record = view->shown.items[i]->outcome->record;
        if (record->gpu)
            noun = !noun || text_equal(noun, record_device_noun(record))
                       ? record_device_noun(record)
                       : "Device";
    }
    return noun;
}
