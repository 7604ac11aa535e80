/* Seeded properties of axes and of where labels go. */
#include "seeded.h"
#include "unit.h"

#include "chart/layout/page.h"
#include "chart/layout/typeset.h"
#include "util/memory.h"

#include <string.h>

static const struct axis_request fitted = {.min = NAN, .max = NAN};

static double random_magnitude(int least, int most)
{
    return pow(10, (double)draw(1000L * least, 1000L * most) / 1000);
}

/* The value that a reader takes a tick's text for. */
static double read_tick(const struct tick *tick)
{
    static const struct {
        const char *text;
        double factor;
    } units[] = {{"", 1},       {"×", 1},       {" s", 1},      {" ms", 1e-3},  {" µs", 1e-6},
                 {" ns", 1e-9}, {"k", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},
                 {"P", 1e15},   {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}};
    char *unit = NULL;
    const double number = strtod(tick->text, &unit);
    for (size_t i = 0; i < COUNT_OF(units) && !tick->is_power; i++)
        if (text_equal(unit, units[i].text))
            return number * units[i].factor;
    return tick->is_power ? pow(10, number) : NAN;
}

static void ticks_say_their_value_and_never_overlap(void **state)
{
    (void)state;
    for (int trial = 0; trial < 5000; trial++) {
        struct axis axis = {
            .unit = draw(UNIT_PLAIN, UNIT_TIMES), .log = draw(0, 1), .from_zero = draw(0, 1)};
        const double least = random_magnitude(-9, 9);
        const double most = least * (1 + random_magnitude(-4, 8));
        const bool binary = draw(0, 4) == 0;
        axis_include(&axis, binary ? exp2(floor(log2(least))) : least);
        axis_include(&axis, binary ? exp2(ceil(log2(most))) : most);
        axis_fit(&axis, &fitted);
        assert_true(axis.min < axis.least && axis.most < axis.max);

        const double length = (double)draw(15, 60);
        struct ticks ticks = axis_ticks(&axis, length, true);
        double taken = -INFINITY;
        for (const struct tick *tick = ticks.items; tick < ticks.items + ticks.count; tick++) {
            if (!*tick->text)
                continue;
            assert_near(read_tick(tick), tick->value,
                        1e-3 * fmin(axis.max - axis.min, axis.log ? tick->value : INFINITY));
            const double middle = length * axis_share(&axis, tick->value);
            assert_true(middle - tick_width(tick) / 2 > taken);
            taken = middle + tick_width(tick) / 2;
        }
        if (isinf(taken))
            fail_msg("no label from %g to %g (log %d, unit %d)", axis.min, axis.max, axis.log,
                     axis.unit);
        free(ticks.items);
    }
}

static bool covers(const struct placed_text *text, struct position point, double font_size)
{
    const double angle = text->degrees * M_PI / 180;
    const double dx = point.x - text->at.x, dy = text->at.y - point.y;
    return fabs(dx * cos(angle) + dy * sin(angle)) < text_width(text->text) * font_size / 2 &&
           fabs(dy * cos(angle) - dx * sin(angle)) < 0.45 * font_size;
}

static struct figure scattered_figure(void)
{
    struct figure figure = {
        .title = "Title", .x = {.label = "x", .log = true}, .y = {.label = "y", .log = true}};
    struct series *series =
        figure_add_series(&figure, "data", (struct series_style){1, 0}, MARK_POINTS);
    axis_include(&figure.x, 1);
    axis_include(&figure.x, 1000);
    axis_include(&figure.y, 1);
    axis_include(&figure.y, 1000);
    for (int64_t count = draw(1, 600); count > 0; count--)
        series_append(series,
                      (struct point){random_magnitude(0, 3), random_magnitude(0, 3), NAN, NAN});
    figure_add_legend(&figure, "data", series->style, series->mark);
    axis_fit(&figure.x, &fitted);
    axis_fit(&figure.y, &fitted);
    *APPEND(figure.guides, figure.guide_count) = (struct guide){
        GUIDE_ROOF, 1,   random_magnitude(0, 1), 1000, random_magnitude(1, 3), "a roof",
        "Moved.",   NULL};
    return figure;
}

static void a_label_avoids_the_data_or_moves_to_the_caption(void **state)
{
    (void)state;
    const struct style style = {.width = 3.3,
                                .height = 2.9,
                                .least_frame = 2,
                                .font_size = 8,
                                .font_width = 1,
                                .marker_size = 4};
    size_t beside = 0, moved = 0;
    const size_t trials = 300;
    for (size_t trial = 0; trial < trials; trial++) {
        struct figure figure = scattered_figure();
        struct page page = page_lay_out(&figure, &style, 0, 0);
        assert_true(page.legend[0].at.y + style.font_size / 2 < page.top);
        for (const struct placed_text *text = page.texts; text < page.texts + page.text_count;
             text++) {
            moved += text_equal(text->text, "Moved.") && text->at.y > page.bottom;
            if (!text_equal(text->text, "a roof"))
                continue;
            beside++;
            for (size_t i = 0; i < figure.series->point_count; i++) {
                const struct point *point = &figure.series->points[i];
                assert_false(
                    covers(text, page_position(&page, false, point->x, point->y), style.font_size));
            }
        }
        page_free(&page);
        figure_free(&figure);
    }
    assert_int_equal(beside + moved, trials);
    assert_true(beside > 0 && moved > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_say_their_value_and_never_overlap),
        cmocka_unit_test(a_label_avoids_the_data_or_moves_to_the_caption),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
