#include "chart/layout/axis.h"

#include "chart/layout/typeset.h"
#include "util/memory.h"
#include "util/number_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Below this, a log axis has labels at 2 and 5 too. */
#define FEW_DECADES 3

void axis_include(struct axis *axis, double value)
{
    if (!is_drawable(value))
        return;
    axis->least = axis->seen ? fmin(axis->least, value) : value;
    axis->most = axis->seen ? fmax(axis->most, value) : value;
    if (value > 0 && (axis->least_positive == 0 || value < axis->least_positive))
        axis->least_positive = value;
    int exponent = 0;
    axis->fractions |= value != floor(value);
    axis->not_binary |= frexp(value, &exponent) != 0.5;
    axis->doublings[exponent & 1] = true;
    axis->seen++;
}

double axis_spread(const struct axis *axis)
{
    return axis->least_positive > 0 ? axis->most / axis->least_positive : 1;
}

void axis_choose_scale(struct axis *axis, double widest_linear)
{
    axis->log = axis->least > 0 && axis_spread(axis) > widest_linear;
}

static void fit_to_data(struct axis *axis)
{
    if (axis->log) {
        const double least = axis->least_positive > 0 ? axis->least_positive : 1;
        const double spread = axis_spread(axis);
        const double margin = spread > 1.5 ? pow(spread, 0.05) : 1.6;
        axis->min = least / margin;
        axis->max = least * spread * margin;
        return;
    }
    const double least = axis->from_zero ? fmin(0, axis->least) : axis->least;
    const double span = axis->most - least;
    const double margin = span > 1e-6 * fabs(least) ? 0.05 * span : fmax(1, 0.1 * fabs(least));
    axis->min = axis->from_zero && least == 0 ? 0 : least - margin;
    axis->max = axis->most + margin;
}

void axis_fit(struct axis *axis, const struct axis_request *request)
{
    if (request->label)
        axis->label = request->label;
    if (axis->name_count)
        return;
    if (request->scale != SCALE_AUTO)
        axis->log = request->scale == SCALE_LOG;
    else if (request->min <= 0 || request->max <= 0)
        axis->log = false;
    fit_to_data(axis);
    axis->max_is_fixed = !isnan(request->max);
    axis->min = isnan(request->min) ? axis->min : request->min;
    axis->max = isnan(request->max) ? axis->max : request->max;
    /* One bound was given, and all the data lie beyond it. */
    if (axis->min >= axis->max && axis->max_is_fixed)
        axis->min = axis->log ? axis->max / 10 : axis->max - fabs(axis->max) - 1;
    else if (axis->min >= axis->max)
        axis->max = axis->log ? axis->min * 10 : axis->min + fabs(axis->min) + 1;
    if (axis->label_in_thousands && !request->label && axis->max >= THOUSANDS_FROM &&
        (!axis->log || axis->min >= 100)) {
        axis->in_thousands = true;
        axis->label = axis->label_in_thousands;
    }
}

bool axis_holds(const struct axis *axis, double value)
{
    return value >= axis->min && value <= axis->max;
}

double axis_add_name(struct axis *axis, const char *text, bool heading)
{
    *APPEND(axis->names, axis->name_count) = (struct axis_name){text, heading};
    axis->min = -0.5;
    axis->max = (double)axis->name_count - 0.5;
    return (double)axis->name_count - 1;
}

double axis_share(const struct axis *axis, double value)
{
    return axis->log ? log(value / axis->min) / log(axis->max / axis->min)
                     : (value - axis->min) / (axis->max - axis->min);
}

double axis_value(const struct axis *axis, double share)
{
    return axis->log ? axis->min * pow(axis->max / axis->min, share)
                     : axis->min + share * (axis->max - axis->min);
}

double tick_width(const struct tick *tick)
{
    return tick->is_power ? text_width("10") + 0.8 * text_width(tick->text)
                          : text_width(tick->text);
}

/* Picks a unit that avoids fractions, so that 0.5 ms is 500 us. A linear axis has one unit for all
 * its ticks. */
static void write_seconds(struct tick *tick, const struct axis *axis)
{
    static const char *const units[] = {"s", "ms", "µs", "ns"};
    const double typical = axis->log ? tick->value : axis->max / 2;
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && typical * pow(1000, (double)unit) < 0.9999)
        unit++;
    snprintf(tick->text, sizeof tick->text, "%.6g %s", tick->value * pow(1000, (double)unit),
             units[unit]);
}

static void write_rate(struct tick *tick, const struct axis *axis)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    const double typical = axis->log ? tick->value : axis->max;
    size_t prefix = 0;
    while (prefix + 1 < COUNT_OF(prefixes) && typical / pow(1000, (double)prefix) > 999.9)
        prefix++;
    snprintf(tick->text, sizeof tick->text, "%.7g%s", tick->value / pow(1000, (double)prefix),
             prefixes[prefix]);
}

static void write_tick(struct tick *tick, const struct axis *axis)
{
    const double divisor = axis->in_thousands ? 1000 : 1;
    const double value = tick->value / divisor;
    const double exponent = round(log10(fabs(value)));
    const bool long_digits = axis->max / divisor >= 1e5 || axis->min <= 1e-4;
    if (value == 0 || (axis->zero_at > 0 && fabs(value / axis->zero_at - 1) < 1e-9)) {
        snprintf(tick->text, sizeof tick->text, "0");
    } else if (axis->unit == UNIT_SECONDS) {
        write_seconds(tick, axis);
    } else if (axis->unit == UNIT_RATE) {
        write_rate(tick, axis);
    } else if (axis->unit == UNIT_COUNT && fabs(value) >= 1 && fabs(value - round(value)) < 1e-6) {
        const bool millions = !axis->log && fabs(value) > 1e6 && fabs(value) < 1e7;
        snprintf(tick->text, sizeof tick->text, "%.40s%s",
                 count_text(millions ? value / 1e6 : round(value)).text, millions ? "M" : "");
    } else if (axis->unit != UNIT_TIMES && axis->log && long_digits &&
               log10(axis->max / axis->min) >= FEW_DECADES &&
               fabs(value / pow(10, exponent) - 1) < 1e-9) {
        snprintf(tick->text, sizeof tick->text, "%.0f", exponent + 0.0);
        tick->is_power = true;
    } else {
        snprintf(tick->text, sizeof tick->text, "%.7g%s", value,
                 axis->unit == UNIT_TIMES ? "×" : "");
    }
}

struct tick axis_value_text(const struct axis *axis, double value)
{
    struct tick tick = {.value = value};
    write_tick(&tick, axis);
    if (tick.is_power)
        snprintf(tick.text, sizeof tick.text, "%g", axis->in_thousands ? value / 1000 : value);
    return tick;
}

static void add_tick(struct ticks *ticks, const struct axis *axis, double value, bool major)
{
    const double share = axis_share(axis, value);
    if (!(share >= -1e-9 && share <= 1 + 1e-9))
        return;
    struct tick *tick = APPEND(ticks->items, ticks->count);
    tick->value = value;
    if (major)
        write_tick(tick, axis);
}

/* Each generator gives sparser ticks as `level` rises. */
typedef struct ticks (*tick_generator)(const struct axis *axis, int level);

static struct ticks even_ticks(const struct axis *axis, int level)
{
    static const double multiples[] = {1, 2, 5};
    const double span = axis->max - axis->min;
    const bool whole = axis->unit == UNIT_COUNT && !axis->fractions;
    const int first = (int)floor(log10(span / 10));
    const int decade = (whole && first < 0 ? 0 : first) + level / 3;
    const double step = multiples[level % 3] * pow(10, decade);
    struct ticks ticks = {0};
    for (int i = 0; i <= 101; i++)
        add_tick(&ticks, axis, (floor(axis->min / step) + i) * step, true);
    return ticks;
}

static struct ticks binary_ticks(const struct axis *axis, int level)
{
    const int first = ilogb(axis->least_positive);
    const int stride = (level + 1) * (axis->doublings[0] && axis->doublings[1] ? 1 : 2);
    struct ticks ticks = {0};
    for (int power = ilogb(axis->min); power <= ilogb(axis->max); power++)
        add_tick(&ticks, axis, ldexp(1, power), (power - first) % stride == 0);
    /* Smaller counts are usually written out, which beside 64Ki would mix two spellings. */
    for (size_t i = 0; axis->max >= 0x1p15 && i < ticks.count; i++)
        if (*ticks.items[i].text && ticks.items[i].value >= 0x1p10 && ticks.items[i].value < 0x1p15)
            snprintf(ticks.items[i].text, sizeof ticks.items[i].text, "%.0fKi",
                     ticks.items[i].value / 0x1p10);
    return ticks;
}

static struct ticks decade_ticks(const struct axis *axis, int level)
{
    const double decades = log10(axis->max / axis->min);
    const bool between = level == 0 && decades < FEW_DECADES;
    const int stride = level < 2 ? 1 : level;
    const int first = axis->zero_at > 0 ? (int)lround(log10(axis->zero_at)) : 0;
    struct ticks ticks = {0};
    for (int power = (int)floor(log10(axis->min)); power <= (int)ceil(log10(axis->max)); power++) {
        add_tick(&ticks, axis, pow(10, power), (power - first) % stride == 0);
        const bool stands_for_zero = axis->zero_at > 0 && power <= first;
        for (int digit = 2; digit <= 9 && stride == 1 && decades < 7 && !stands_for_zero; digit++)
            add_tick(&ticks, axis, digit * pow(10, power), between && (digit == 2 || digit == 5));
    }
    return ticks;
}

static bool ticks_fit(const struct ticks *ticks, const struct axis *axis, double length,
                      bool horizontal)
{
    const struct tick *last = NULL;
    size_t labels = 0;
    for (size_t i = 0; i < ticks->count; i++) {
        const struct tick *tick = &ticks->items[i];
        if (!*tick->text)
            continue;
        if (last) {
            const double gap = axis_share(axis, tick->value) - axis_share(axis, last->value);
            const double need = horizontal ? (tick_width(tick) + tick_width(last)) / 2 + 0.6 : 1.3;
            if (gap * length < need)
                return false;
        }
        last = tick;
        labels++;
    }
    return axis->log || labels <= (horizontal ? 9U : 8U);
}

struct ticks axis_ticks(const struct axis *axis, double length, bool horizontal)
{
    if (axis->name_count)
        return (struct ticks){0};
    if (axis->unit == UNIT_COUNT && axis->seen && axis->least == axis->most) {
        struct ticks only = {0};
        add_tick(&only, axis, axis->least, true);
        return only;
    }
    tick_generator make = even_ticks;
    if (axis->log && axis->unit == UNIT_COUNT && axis->seen && !axis->not_binary)
        make = binary_ticks;
    else if (axis->log && axis->max / axis->min > 6)
        make = decade_ticks;
    /* This ends: sooner or later at most one label is left, and one always fits. */
    for (int level = 0;; level++) {
        struct ticks ticks = make(axis, level);
        if (ticks_fit(&ticks, axis, length, horizontal))
            return ticks;
        free(ticks.items);
    }
}
