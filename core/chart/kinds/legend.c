#include "chart/kinds/legend.h"

#include "util/scan.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEVICE_LENGTH = sizeof "gpu/" - 1
};

struct repetition {
    bool variant, device, manner;
    struct strings phrases; /* of the settings */
};

static const char *variant_of(const struct case_series *group)
{
    return group->cases.items[0]->outcome->record->variant;
}

static struct strings phrases_of(const struct case_series *group)
{
    return split_list(group->setting, false);
}

static struct repetition find_repetition(const struct chart_input *input,
                                         const struct series_set *groups)
{
    if (groups->count < 2 || input->spec->full_labels == ANSWER_YES)
        return (struct repetition){0};
    const struct case_series *first = groups->items;
    const char *variant = variant_of(first);
    struct repetition all = {true, starts_with(variant, "cpu/") || starts_with(variant, "gpu/"),
                             true, phrases_of(first)};
    for (const struct case_series *group = first; group < first + groups->count; group++) {
        all.variant &= text_equal(variant_of(group), variant);
        all.device &= strncmp(variant_of(group), variant, DEVICE_LENGTH) == 0 &&
                      strlen(variant_of(group)) > DEVICE_LENGTH;
        all.manner &= text_equal(group->manner, first->manner);
        struct strings own = phrases_of(group);
        size_t kept = 0;
        for (size_t i = 0; i < all.phrases.count; i++) {
            if (strings_find(&own, all.phrases.items[i]) >= 0)
                all.phrases.items[kept++] = all.phrases.items[i];
            else
                free(all.phrases.items[i]);
        }
        all.phrases.count = kept;
        strings_free(&own);
    }
    return all;
}

/* Sets the displayed labels, without the parts that all series repeat. False if nothing is left. */
static bool word_one(struct chart_input *input, struct case_series *group,
                     const struct repetition *all)
{
    struct arena *arena = input->view.arena;
    const char *label = query_label(input->view.query, variant_of(group));
    const char *name = all->variant ? ""
                       : label      ? label
                                    : variant_of(group) + (all->device ? DEVICE_LENGTH : 0);
    name = arena_pair(arena, name, all->manner || (label && !all->variant) ? "" : group->manner);
    name = arena_format(arena, "%s%s%s", group->prefix, name, group->suspect ? " (suspect)" : "");
    group->shown_name = all->variant ? trim((char *)name, ": ") : name;
    struct strings phrases = phrases_of(group);
    group->shown_setting = all->phrases.count ? "" : group->setting;
    for (size_t i = 0; all->phrases.count && i < phrases.count; i++)
        if (strings_find(&all->phrases, phrases.items[i]) < 0)
            group->shown_setting = arena_pair(arena, group->shown_setting, phrases.items[i]);
    strings_free(&phrases);
    group->shown = arena_pair(arena, group->shown_name, group->shown_setting);
    return *group->shown;
}

static const char *say_hidden_manners(struct chart_input *input, const struct series_set *groups)
{
    struct arena *arena = input->view.arena;
    struct strings names = {0}, manners = {0};
    for (const struct case_series *group = groups->items; group < groups->items + groups->count;
         group++) {
        if (*group->manner && query_label(input->view.query, variant_of(group))) {
            strings_add(&names,
                        arena_pair(arena, group->shown_name, group->cases.items[0]->origin));
            strings_add(&manners, group->manner);
        }
    }
    const char *text = grouped_settings(arena, &names, &manners);
    strings_free(&names);
    strings_free(&manners);
    return text;
}

void word_series(struct chart_input *input, struct series_set *groups)
{
    struct arena *arena = input->view.arena;
    struct repetition all = find_repetition(input, groups);
    bool each_has_words = true;
    for (size_t i = 0; i < groups->count; i++)
        each_has_words &= word_one(input, &groups->items[i], &all);
    all.variant &= each_has_words;
    for (size_t i = 0; !each_has_words && i < groups->count; i++)
        word_one(input, &groups->items[i], &all);
    input->view.repeated =
        all.variant ? variant_label(&input->view, groups->items->cases.items[0]->outcome->record)
                    : "";
    if (all.manner)
        input->view.repeated = arena_pair(arena, input->view.repeated, groups->items->manner);
    else if (!all.variant)
        input->view.unlabelled = say_hidden_manners(input, groups);
    input->view.repeated = arena_pair(arena, input->view.repeated,
                                      arena_adopt(arena, strings_join(&all.phrases, ", ")));
    input->drops_device = all.device;
    strings_free(&all.phrases);
}

/* The first series with this one's style number, or with its variation. */
static const struct case_series *first_alike(const struct series_set *groups,
                                             const struct case_series *group, bool by_number)
{
    const struct case_series *first = groups->items;
    while (by_number ? first->style.number != group->style.number
                     : first->style.variation != group->style.variation)
        first++;
    return first;
}

/* Whether the legend can list names and settings separately. Colours must stand for one and
 * variations for the other in every series, and it must take fewer entries. */
static bool can_factor(const struct series_set *groups, bool colour_names)
{
    size_t entries = 0;
    for (const struct case_series *group = groups->items; group < groups->items + groups->count;
         group++) {
        const struct case_series *same_name = first_alike(groups, group, colour_names);
        const struct case_series *same_setting = first_alike(groups, group, !colour_names);
        /* A grey entry can show open markers, but not each colour's next shape. */
        if (!*group->shown_setting || !*group->shown_name || group->style.variation > 1 ||
            group->has_only_transfers || !text_equal(same_name->shown_name, group->shown_name) ||
            !text_equal(same_setting->shown_setting, group->shown_setting))
            return false;
        entries += (size_t)(same_name == group) + (same_setting == group);
    }
    return entries < groups->count;
}

void add_series_legend(const struct chart_input *input, const struct series_set *groups,
                       enum mark mark)
{
    struct figure *figure = input->figure;
    const struct case_series *end = groups->items + groups->count;
    const bool colour_names = can_factor(groups, true);
    if (input->shared || mark == MARK_COLUMNS || (!colour_names && !can_factor(groups, false))) {
        for (const struct case_series *group = groups->items; group < end; group++)
            figure_add_legend(figure, group->shown,
                              varied_style(group->style, group->has_only_transfers),
                              series_mark(group, mark));
        return;
    }
    for (const struct case_series *group = groups->items; group < end; group++)
        if (first_alike(groups, group, true) == group)
            figure_add_legend(figure, colour_names ? group->shown_name : group->shown_setting,
                              (struct series_style){group->style.number, 0},
                              series_mark(group, mark));
    for (const struct case_series *group = groups->items; group < end; group++)
        if (first_alike(groups, group, false) == group)
            figure_add_legend(figure, colour_names ? group->shown_setting : group->shown_name,
                              (struct series_style){NEUTRAL_STYLE, group->style.variation}, mark);
}

void add_transfers_legend(struct figure *figure, enum mark mark)
{
    figure_add_legend(figure, "without transfers", (struct series_style){NEUTRAL_STYLE, 0}, mark);
    figure_add_legend(figure, "with transfers", (struct series_style){NEUTRAL_STYLE, 1}, mark);
}
