#include "chart/subject.h"

#include "util/arena.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/strbuf.h"

#include <math.h>
#include <stdlib.h>

static void leave_out(struct subject *subject, size_t count, const char *what, const char *reason)
{
    if (count)
        names_add(&subject->left_out, pooled(&subject->figure->pool, "%zu %s%s %s", count, what,
                                             plural((double)count), reason));
}

bool keep_cases(struct subject *subject, bool (*can_draw)(const struct pick *, const void *),
                const void *context, const char *reason)
{
    struct picks kept = {0};
    for (size_t i = 0; i < subject->drawn.count; i++)
        if (can_draw(subject->drawn.items[i], context))
            picks_add(&kept, subject->drawn.items[i]);
    leave_out(subject, subject->drawn.count - kept.count, "case", reason);
    picks_free(&subject->drawn);
    subject->drawn = kept;
    return kept.count > 0;
}

static bool is_on_axis(const struct axis *axis, double value)
{
    return value >= axis->min && value <= axis->max;
}

void fit_axes(struct subject *subject)
{
    struct figure *figure = subject->figure;
    const struct chart_spec *spec = subject->spec;
    axis_fit(&figure->x, figure->sideways ? &spec->y_axis : &spec->x_axis);
    axis_fit(&figure->y, figure->sideways ? &spec->x_axis : &spec->y_axis);
    size_t beyond = 0;
    for (size_t i = 0; i < figure->series_count; i++) {
        const struct series *series = &figure->series[i];
        for (size_t j = 0; j < series->point_count; j++)
            beyond += !is_on_axis(&figure->y, series->points[j].y) ||
                      (series->mark != MARK_LEVEL && !is_on_axis(&figure->x, series->points[j].x));
    }
    leave_out(subject, beyond, "point", "beyond the axes");
}

static void add_device(struct tally *devices, const struct record *record)
{
    if (*record_device_name(record))
        tally_add(devices, record_device_name(record));
}

static void note_machines(struct subject *subject)
{
    const struct picks *drawn = &subject->drawn;
    for (size_t end = 0; end < drawn->count;) {
        const char *folder = drawn->items[end]->folder;
        struct tally devices = {0};
        for (; end < drawn->count && drawn->items[end]->folder == folder; end++) {
            const struct outcome *outcome = drawn->items[end]->outcome;
            add_device(&devices, outcome->record);
            if (subject->spec->kind == CHART_SPEEDUP)
                add_device(&devices, outcome->baseline->record);
        }
        if (devices.names.count)
            figure_note(subject->figure, "%s%s%s.", folder, *folder ? ": " : "",
                        pooled_list(&subject->figure->pool, &devices.names, 4));
        tally_free(&devices);
    }
}

void note_variants(struct subject *subject, bool (*applies)(const struct record *),
                   const char *what)
{
    struct tally variants = {0};
    for (size_t i = 0; i < subject->drawn.count; i++)
        if (applies(subject->drawn.items[i]->outcome->record))
            tally_add(&variants, subject->drawn.items[i]->outcome->record->variant);
    if (variants.names.count)
        figure_note(subject->figure, "%s: %s.", what,
                    pooled_list(&subject->figure->pool, &variants.names, 4));
    tally_free(&variants);
}

static bool won_a_search(const struct record *record)
{
    return record->phase == PHASE_FINAL;
}

void note_conditions(struct subject *subject)
{
    struct pool *pool = &subject->figure->pool;
    const struct roles *roles = &subject->roles;
    const char *conditions = "";
    for (size_t i = 0; i < roles->constant.count; i++) {
        const struct key *key = &roles->constant.items[i];
        const char *phrase = "";
        for (size_t j = 0; j < subject->drawn.count && !*phrase; j++)
            phrase = key_phrase(key, subject->drawn.items[j], pool);
        /* Labels give the threads. */
        if (!text_equal(key->name, "threads"))
            conditions = pooled_pair(pool, conditions, phrase);
    }
    for (size_t i = 0; i < roles->carried.count; i++)
        conditions = pooled_pair(pool, conditions,
                                 pooled(pool, "%s varies with %s", roles->carried.items[i].name,
                                        roles->x.items[0].name));
    note_machines(subject);
    if (*conditions)
        figure_note(subject->figure, "Setting: %s.", conditions);
    if (subject->spec->kind != CHART_ACCURACY)
        note_variants(subject, record_is_reduced_precision, "In lower precision");
    if (subject->spec->kind != CHART_TUNING)
        note_variants(subject, won_a_search, "Tuned for each case");
}

void note_points(struct subject *subject)
{
    const char *keys = "";
    for (size_t i = 0; i < subject->roles.x.count; i++)
        keys = pooled_pair(&subject->figure->pool, keys, subject->roles.x.items[i].name);
    if (*keys)
        figure_note(subject->figure, "Points step through %s.", keys);
}

void note_intervals(struct subject *subject)
{
    bool within = false, between = false;
    size_t without = 0;
    for (size_t i = 0; i < subject->drawn.count; i++) {
        const struct outcome *outcome = subject->drawn.items[i]->outcome;
        if (isfinite(outcome->seconds.low))
            *(outcome->round_count > 1 ? &between : &within) = true;
        else
            without++;
    }
    if (!within && !between) {
        figure_note(subject->figure, "Too few samples for intervals.");
        return;
    }
    figure_note(subject->figure, "95%% intervals %s%s%s%s.", within ? "within one process" : "",
                within && between ? " or " : "", between ? "between rounds" : "",
                without ? ", where samples sufficed" : "");
}

static void list_status(struct subject *subject, enum case_status status)
{
    static const char *const words[] = {
        [STATUS_WRONG] = "wrong",    [STATUS_CRASHED] = "crashed", [STATUS_TIMEOUT] = "timed out",
        [STATUS_ERROR] = "in error", [STATUS_SKIPPED] = "skipped",
    };
    struct pool *pool = &subject->figure->pool;
    struct tally variants = {0};
    size_t count = 0;
    for (size_t i = 0; i < subject->all->count; i++) {
        const struct record *record = subject->all->items[i]->outcome->record;
        if (record->status == status) {
            tally_add(&variants, record->variant);
            count++;
        }
    }
    leave_out(subject, count, "case",
              pooled(pool, "%s (%s)", words[status], pooled_list(pool, &variants.names, 3)));
    tally_free(&variants);
}

void note_left_out(struct subject *subject)
{
    for (enum case_status status = STATUS_WRONG; status <= STATUS_SKIPPED; status++)
        list_status(subject, status);
    if (subject->left_out.count)
        figure_note(subject->figure, "Not drawn: %s.",
                    pooled_from(&subject->figure->pool, names_join(&subject->left_out, "; ")));
}
