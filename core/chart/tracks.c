#include "chart/tracks.h"

#include "util/arena.h"
#include "util/memory.h"
#include "util/stats.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_TRACKS = 48,
    /* Beyond this many settings of a variant, dashes no longer tell them apart and colours must. */
    MOST_DASHED_SETTINGS = 4
};

double x_of(const struct pick *pick, const struct roles *roles)
{
    const double x = roles->numeric ? pick_field(pick, roles->x.items[0].name).number : NAN;
    return is_drawable(x) ? x : NAN;
}

/* The style's choice, or else the first look that no other variant of these results has. */
int look_of_variant(const struct subject *subject, const char *variant)
{
    int look = style_pinned_look(subject->style, variant);
    if (look)
        return look;
    const struct names *variants = subject->variants;
    size_t users[LOOK_COUNT + 1] = {0};
    for (size_t i = 0; i < variants->count; i++)
        users[style_pinned_look(subject->style, variants->items[i])]++;
    for (size_t i = 0; i < variants->count; i++) {
        if (style_pinned_look(subject->style, variants->items[i]))
            continue;
        look = 1;
        for (int other = 2; other <= LOOK_COUNT; other++)
            look = users[other] < users[look] ? other : look;
        users[look]++;
        if (text_equal(variants->items[i], variant))
            break;
    }
    return look;
}

static struct track track_of(struct subject *subject, const struct pick *pick, bool by_experiment,
                             bool by_plugin)
{
    struct pool *pool = &subject->figure->pool;
    const struct roles *roles = &subject->roles;
    const struct record *record = pick->outcome->record;
    const bool threads_elsewhere = !keys_find(&roles->constant, "threads");
    struct track track = {
        .name =
            threads_elsewhere ? record->variant : pooled_from(pool, outcome_label(pick->outcome)),
        .setting = pooled_pair(pool, keys_phrase(&roles->series, pick, pool), pick->origin),
        .lacks_x = isnan(x_of(pick, roles))};
    if (by_experiment || by_plugin)
        track.name =
            pooled(pool, "%s: %s", by_experiment ? record->experiment : record->plugin, track.name);
    track.label = pooled_pair(pool, track.name, track.setting);
    return track;
}

static bool has_several_plugins(const struct picks *picks)
{
    for (size_t i = 1; i < picks->count; i++)
        if (!text_equal(picks->items[i]->outcome->record->plugin,
                        picks->items[0]->outcome->record->plugin))
            return true;
    return false;
}

static bool same_baseline(const struct baseline *a, const struct baseline *b)
{
    bool same = text_equal(a->variant, b->variant) && a->binding_count == b->binding_count;
    for (size_t i = 0; same && i < a->binding_count; i++)
        same = text_equal(a->bindings[i].key, b->bindings[i].key) &&
               text_equal(a->bindings[i].text, b->bindings[i].text);
    return same;
}

/* Experiments may continue each other's lines, unless they meet at an x or differ in baseline. */
static bool must_name_experiments(struct subject *subject, bool by_plugin)
{
    const struct picks *drawn = &subject->drawn;
    struct pool *pool = &subject->figure->pool;
    if (keys_find(&subject->roles.x, "experiment") || subject->spec->experiments.count == 1)
        return false;
    bool must = names_find(&subject->spec->series, "experiment") >= 0;
    struct lookup places = {0};
    for (size_t i = 0; i < drawn->count && !must; i++) {
        const struct outline_experiment *own = drawn->items[i]->outcome->experiment;
        const char *place =
            pooled(pool, "%s\n%s", track_of(subject, drawn->items[i], false, by_plugin).label,
                   keys_phrase(&subject->roles.x, drawn->items[i], pool));
        const struct outline_experiment *other = lookup_get(&places, place);
        lookup_put(&places, place, own);
        must = (other && other != own) ||
               (subject->spec->kind == CHART_SPEEDUP &&
                !same_baseline(&own->baseline, &drawn->items[0]->outcome->experiment->baseline));
    }
    lookup_free(&places);
    return must;
}

static int compare_x(const void *a, const void *b, void *roles)
{
    const double first = x_of(*(const struct pick *const *)a, roles);
    const double second = x_of(*(const struct pick *const *)b, roles);
    return ORDER(first, second);
}

static const struct record *first_record(const struct track *track)
{
    return track->picks.items[0]->outcome->record;
}

/* CPU variants first, then each variant's tracks together; otherwise as they were met. */
static struct tracks in_order(struct tracks met)
{
    struct tracks ordered = {allocate_zeroed(met.count, sizeof *met.items), 0};
    for (int gpu = 0; gpu < 2; gpu++) {
        for (size_t i = 0; i < met.count; i++) {
            if (!met.items[i].picks.count || first_record(&met.items[i])->gpu != gpu)
                continue;
            const char *name = met.items[i].name;
            for (size_t j = i; j < met.count; j++) {
                if (met.items[j].picks.count && text_equal(met.items[j].name, name)) {
                    ordered.items[ordered.count++] = met.items[j];
                    met.items[j].picks.count = 0;
                }
            }
        }
    }
    free(met.items);
    return ordered;
}

static bool is_taken(const struct tracks *tracks, size_t count, struct look look)
{
    for (size_t i = 0; i < count; i++)
        if (tracks->items[i].look.number == look.number &&
            tracks->items[i].look.variation == look.variation)
            return true;
    return false;
}

static void assign_looks(const struct subject *subject, struct tracks *tracks, int step)
{
    /* Each device counts its own settings, since only a CPU's have threads. */
    struct tally names = {0}, settings[2] = {0};
    for (size_t i = 0; i < tracks->count; i++) {
        tally_add(&names, tracks->items[i].name);
        tally_add(&settings[first_record(&tracks->items[i])->gpu], tracks->items[i].setting);
    }
    const size_t most = (size_t)fmax(settings[0].names.count, settings[1].names.count);
    const bool colour_settings = most > MOST_DASHED_SETTINGS && most > names.names.count;
    for (size_t i = 0; i < tracks->count; i++) {
        struct track *track = &tracks->items[i];
        const struct record *record = first_record(track);
        const int setting =
            (int)tally_add(&settings[record->gpu && !colour_settings], track->setting);
        const int name = (int)tally_add(&names, track->name);
        track->look =
            colour_settings
                ? (struct look){setting % LOOK_COUNT + 1,
                                step * (name + setting / LOOK_COUNT * (int)names.names.count)}
                : (struct look){look_of_variant(subject, record->variant), step * setting};
        while (is_taken(tracks, i, track->look))
            track->look.variation += step;
    }
    tally_free(&names);
    tally_free(&settings[0]);
    tally_free(&settings[1]);
}

struct tracks find_tracks(struct subject *subject, int step)
{
    const bool by_plugin =
        has_several_plugins(&subject->drawn) && !keys_find(&subject->roles.x, "plugin");
    const bool by_experiment = must_name_experiments(subject, by_plugin);
    struct tracks tracks = {0};
    struct tally labels = {0};
    for (size_t i = 0; i < subject->drawn.count; i++) {
        const struct pick *pick = subject->drawn.items[i];
        const struct track track = track_of(subject, pick, by_experiment, by_plugin);
        const size_t index = tally_add(&labels, track.label);
        if (index >= MOST_TRACKS)
            continue;
        if (index == tracks.count)
            *APPEND(tracks.items, tracks.count) = track;
        picks_add(&tracks.items[index].picks, pick);
    }
    if (labels.names.count > tracks.count)
        names_add(&subject->left_out, pooled(&subject->figure->pool, "%zu more series",
                                             labels.names.count - tracks.count));
    tally_free(&labels);
    for (size_t i = 0; i < tracks.count && subject->roles.numeric; i++)
        qsort_r(tracks.items[i].picks.items, tracks.items[i].picks.count,
                sizeof(const struct pick *), compare_x, &subject->roles);
    tracks = in_order(tracks);
    assign_looks(subject, &tracks, step);
    return tracks;
}

void tracks_free(struct tracks *tracks)
{
    for (size_t i = 0; i < tracks->count; i++)
        picks_free(&tracks->items[i].picks);
    free(tracks->items);
}

/* The first track with this one's look number or variation. */
static const struct track *first_alike(const struct tracks *tracks, const struct track *track,
                                       bool by_number)
{
    const struct track *first = tracks->items;
    while (by_number ? first->look.number != track->look.number
                     : first->look.variation != track->look.variation)
        first++;
    return first;
}

/* Whether colours stand for one part of the labels and variations for the other, throughout, and
 * saying so takes fewer entries. */
static bool can_factor(const struct tracks *tracks, bool colour_names)
{
    size_t entries = 0;
    for (const struct track *track = tracks->items; track < tracks->items + tracks->count;
         track++) {
        const struct track *same_name = first_alike(tracks, track, colour_names);
        const struct track *same_setting = first_alike(tracks, track, !colour_names);
        /* A grey entry can show open markers, but not each colour's next shape. */
        if (!*track->setting || track->look.variation > 1 ||
            !text_equal(same_name->name, track->name) ||
            !text_equal(same_setting->setting, track->setting))
            return false;
        entries += (size_t)(same_name == track) + (same_setting == track);
    }
    return entries < tracks->count;
}

enum mark track_mark(const struct track *track, enum mark usual)
{
    return usual == MARK_LINE && track->lacks_x ? MARK_LEVEL : usual;
}

void add_track_legend(struct figure *figure, const struct tracks *tracks, enum mark mark)
{
    const struct track *end = tracks->items + tracks->count;
    const bool colour_names = can_factor(tracks, true);
    if (!colour_names && !can_factor(tracks, false)) {
        for (const struct track *track = tracks->items; track < end; track++)
            figure_add_legend(figure, track->label, track->look, track_mark(track, mark));
        return;
    }
    for (const struct track *track = tracks->items; track < end; track++)
        if (first_alike(tracks, track, true) == track)
            figure_add_legend(figure, colour_names ? track->name : track->setting,
                              (struct look){track->look.number, 0}, track_mark(track, mark));
    for (const struct track *track = tracks->items; track < end; track++)
        if (first_alike(tracks, track, false) == track)
            figure_add_legend(figure, colour_names ? track->setting : track->name,
                              (struct look){NEUTRAL_LOOK, track->look.variation}, mark);
}
