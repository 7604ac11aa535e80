/* Everything inside the frame is modelled as strokes: line segments with a radius, in page
 * coordinates. A label is a stroke too. It tries positions in order of preference, takes the
 * first that touches no other stroke, and then becomes an obstacle itself. Nothing is moved once
 * placed, so the order is the priority: the section's notes, then the labels of guides, then the
 * names of points.
 *
 * The first strokes of a scene are the figure's guides, with the same indices. */
#include "chart/layout/placement.h"

#include "chart/layout/typeset.h"
#include "util/memory.h"
#include "util/stats.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* A text tries rings of places around its point. */
    NEAR_RINGS = 2,
    ALL_RINGS = 14,
    /* With more names than this, lines to their points would hide the data. */
    MOST_DISTANT_NAMES = 48
};

/* A line with thickness: the shape of a marker, a stroke or a label. */
struct stroke {
    struct position from, to;
    double radius;
    bool yields; /* a faint line that a label may cross if it must */
};

struct scene {
    struct page *page;
    bool sideways;
    struct stroke *strokes;
    size_t stroke_count;
    size_t first_label; /* the strokes before it are lines and data */
};

static double distance_to_stroke(struct position point, const struct stroke *stroke)
{
    const double dx = stroke->to.x - stroke->from.x, dy = stroke->to.y - stroke->from.y;
    const double px = point.x - stroke->from.x, py = point.y - stroke->from.y;
    const double along = fmin(1, fmax(0, (px * dx + py * dy) / (dx * dx + dy * dy + 1e-12)));
    return hypot(px - along * dx, py - along * dy);
}

static double side_of(struct position point, const struct stroke *stroke)
{
    return (stroke->to.x - stroke->from.x) * (point.y - stroke->from.y) -
           (stroke->to.y - stroke->from.y) * (point.x - stroke->from.x);
}

static bool apart(double a1, double a2, double b1, double b2, double reach)
{
    return (a1 < a2 ? a1 : a2) > (b1 < b2 ? b2 : b1) + reach ||
           (b1 < b2 ? b1 : b2) > (a1 < a2 ? a2 : a1) + reach;
}

static bool touch(const struct stroke *a, const struct stroke *b)
{
    const double reach = a->radius + b->radius;
    if (apart(a->from.x, a->to.x, b->from.x, b->to.x, reach) ||
        apart(a->from.y, a->to.y, b->from.y, b->to.y, reach))
        return false;
    const bool cross =
        side_of(a->from, b) * side_of(a->to, b) < 0 && side_of(b->from, a) * side_of(b->to, a) < 0;
    return cross || distance_to_stroke(a->from, b) < reach ||
           distance_to_stroke(a->to, b) < reach || distance_to_stroke(b->from, a) < reach ||
           distance_to_stroke(b->to, a) < reach;
}

static struct stroke *add_stroke(struct scene *scene, double x1, double y1, double x2, double y2,
                                 double radius)
{
    struct stroke *stroke = APPEND(scene->strokes, scene->stroke_count);
    *stroke = (struct stroke){page_position(scene->page, scene->sideways, x1, y1),
                              page_position(scene->page, scene->sideways, x2, y2), radius, false};
    return stroke;
}

static void add_bar(struct scene *scene, const struct series *series, const struct point *point,
                    double base)
{
    const struct page *page = scene->page;
    const bool is_column = series->mark == MARK_COLUMNS;
    const double radius =
        is_column ? series->half_width * (page->right - page->left) / (double)page->x.name_count
                  : BAR_HALF_HEIGHT * (page->bottom - page->top) / (double)page->y.name_count;
    /* Several thin strokes, since a thick one would bulge beyond the bar's end. */
    const int strands = (int)fmin(8, radius / (0.3 * page->font_size));
    for (int i = -strands; i <= strands; i++) {
        const double aside =
            (is_column ? series->half_width : BAR_HALF_HEIGHT) * i / (strands + 0.5);
        if (is_column)
            add_stroke(scene, point->x + aside, fmax(base, page->y.min), point->x + aside, point->y,
                       radius / (2 * strands + 1));
        else
            add_stroke(scene, fmax(base, page->x.min), point->y + aside, point->x, point->y + aside,
                       radius / (2 * strands + 1));
    }
}

/* The numbers at the ends of bars. */
static void add_tags(struct scene *scene, const struct figure *figure)
{
    for (const struct tag *tag = figure->tags; tag < figure->tags + figure->tag_count; tag++)
        add_stroke(scene, tag->x, tag->y, tag->x, tag->y, 0.45 * scene->page->font_size)->to.x +=
            text_width(tag->text) * scene->page->em;
}

static void add_series(struct scene *scene, const struct series *series, double marker_radius,
                       double bar_base)
{
    for (size_t i = 0; i < series->point_count; i++) {
        const struct point *point = &series->points[i];
        if (series->mark == MARK_BARS || series->mark == MARK_COLUMNS)
            add_bar(scene, series, point, bar_base);
        else if (series->mark == MARK_LEVEL)
            add_stroke(scene, scene->page->x.min, point->y, scene->page->x.max, point->y,
                       marker_radius / 4);
        else
            add_stroke(scene, point->x, point->y, point->x, point->y, marker_radius);
        if (point->low < point->high && !scene->sideways && series->mark != MARK_LEVEL)
            add_stroke(scene, point->x, point->low, point->x, point->high, marker_radius / 2);
        if (i && series->mark == MARK_LINE)
            add_stroke(scene, point[-1].x, point[-1].y, point->x, point->y, marker_radius / 4);
    }
}

static bool in_frame(const struct page *page, struct position point, double margin)
{
    return point.x >= page->left + margin && point.x <= page->right - margin &&
           point.y >= page->top + margin && point.y <= page->bottom - margin;
}

static bool is_clear(const struct scene *scene, const struct stroke *label, bool may_cross)
{
    const double margin = 1.5 * label->radius;
    if (!in_frame(scene->page, label->from, margin) || !in_frame(scene->page, label->to, margin))
        return false;
    for (size_t i = 0; i < scene->stroke_count; i++)
        if (!(may_cross && scene->strokes[i].yields) && touch(label, &scene->strokes[i]))
            return false;
    return true;
}

struct slide {
    double first, last; /* the label's middle, as distances from the line's start */
    double aside;       /* to the left of the line, looking along it */
    bool may_cross;
};

static bool try_slide(struct scene *scene, struct stroke line, const char *text, struct slide slide)
{
    const double size = scene->page->font_size;
    const double angle = atan2(line.to.y - line.from.y, line.to.x - line.from.x);
    const double dx = cos(angle), dy = sin(angle);
    const double radius = 0.45 * size;
    const double half = fmax(0, text_width(text) * scene->page->em / 2 - radius / 2);
    const int steps = (int)fmin(100, fabs(slide.last - slide.first) / (0.25 * size)) + 1;
    for (int i = 0; i <= steps; i++) {
        const double along = slide.first + (slide.last - slide.first) * i / steps;
        const struct position at = {line.from.x + along * dx + slide.aside * dy,
                                    line.from.y + along * dy - slide.aside * dx};
        const struct stroke label = {{at.x - half * dx, at.y - half * dy},
                                     {at.x + half * dx, at.y + half * dy},
                                     radius,
                                     false};
        if (is_clear(scene, &label, slide.may_cross)) {
            *APPEND(scene->strokes, scene->stroke_count) = label;
            page_add_text(scene->page, (struct placed_text){text, at, ALIGN_CENTRE, TEXT_FAINT,
                                                            -angle * 180 / M_PI});
            return true;
        }
    }
    return false;
}

/* A label nearer to another roof than to its own would name the wrong one. */
static bool is_ambiguous(const struct figure *figure, const struct scene *scene, size_t guide,
                         double aside)
{
    const struct stroke *own = &scene->strokes[guide];
    const double length = hypot(own->to.x - own->from.x, own->to.y - own->from.y);
    for (size_t i = 0; i < figure->guide_count; i++) {
        const double from = -side_of(scene->strokes[i].from, own) / length;
        const double to = -side_of(scene->strokes[i].to, own) / length;
        if (i != guide && fabs(from - to) < 0.01 && from / aside > 0.1 && from / aside < 1.9)
            return true;
    }
    return false;
}

static bool place(struct scene *scene, const struct figure *figure, size_t guide, const char *text,
                  double marker)
{
    const struct stroke line = scene->strokes[guide];
    const double size = scene->page->font_size;
    const double length = hypot(line.to.x - line.from.x, line.to.y - line.from.y);
    const double half = text_width(text) * scene->page->em / 2;
    const bool flat = figure->guides[guide].y1 == figure->guides[guide].y2;
    const double near = 0.68 * size, far = 0.55 * size + marker;
    const double sides[] = {near, far, -near, -far, -far - marker, -far - 2 * marker};
    for (int may_cross = 0; may_cross < 2; may_cross++) {
        for (size_t i = 0; i < COUNT_OF(sides) && length > half; i++) {
            const double start = fmin(half, length - half), end = length - half;
            const struct slide along = {flat ? end : start, flat ? start : end, sides[i],
                                        may_cross};
            if (!is_ambiguous(figure, scene, guide, sides[i]) &&
                try_slide(scene, line, text, along))
                return true;
        }
        /* Level with a flat roof, to the left of where it starts. */
        const struct slide before = {-half - size / 2, -half - 4 * size, 0, may_cross};
        if (flat && try_slide(scene, line, text, before))
            return true;
    }
    return false;
}

/* A name nearer to another point than to its own would name the wrong one. */
static bool is_nearest(const struct scene *scene, const struct figure *figure,
                       const struct stroke *label, const char *text, struct position own)
{
    for (const struct callout *other = figure->callouts;
         other < figure->callouts + figure->callout_count; other++)
        if (other->is_optional && !text_equal(other->text, text) &&
            distance_to_stroke(page_position(scene->page, scene->sideways, other->x, other->y),
                               label) < distance_to_stroke(own, label) - 0.01)
            return false;
    return true;
}

static bool crosses_text(const struct scene *scene, struct leader leader)
{
    const struct stroke line = {leader.from, leader.to, 0, false};
    for (size_t i = scene->first_label; i < scene->stroke_count; i++)
        if (touch(&line, &scene->strokes[i]))
            return true;
    return false;
}

/* Tries the rings around a point, from `first` to before `end`. A text beyond the second gets a
 * line to its point. */
static bool place_near(struct scene *scene, const struct figure *figure, struct position own,
                       const char *text, enum text_role role, int first, int end, double marker)
{
    static const struct position ways[] = {{1, 0},      {0, -1},    {-1, 0},      {0, 1},
                                           {0.8, -0.8}, {0.8, 0.8}, {-0.8, -0.8}, {-0.8, 0.8}};
    struct page *page = scene->page;
    const double radius = 0.45 * page->font_size;
    const double half = fmax(0, text_width(text) * page->em / 2 - radius / 2);
    for (int ring = first; ring < end; ring++) {
        const double gap = 1.3 * marker + radius + 0.35 * ring * page->font_size;
        for (size_t i = 0; i < COUNT_OF(ways); i++) {
            const struct position at = {own.x + ways[i].x * gap + ORDER(ways[i].x, 0) * half,
                                        own.y + ways[i].y * gap};
            const struct stroke label = {{at.x - half, at.y}, {at.x + half, at.y}, radius, false};
            const double reach = gap - 1.3 * radius;
            const struct leader leader = {{own.x + ways[i].x * reach, own.y + ways[i].y * reach},
                                          {own.x + ways[i].x * marker, own.y + ways[i].y * marker}};
            if (!is_clear(scene, &label, true) ||
                (ring < NEAR_RINGS ? !is_nearest(scene, figure, &label, text, own)
                                   : crosses_text(scene, leader)))
                continue;
            *APPEND(scene->strokes, scene->stroke_count) = label;
            if (ring >= NEAR_RINGS) {
                *APPEND(page->leaders, page->leader_count) = leader;
                *APPEND(scene->strokes, scene->stroke_count) =
                    (struct stroke){leader.from, leader.to, 0, false};
            }
            page_add_text(page, (struct placed_text){text, at, ALIGN_CENTRE, role, 0});
            return true;
        }
    }
    return false;
}

/* For a text that is drawn even if it must cover data. */
static void place_over(struct page *page, struct position own, const char *text,
                       enum text_role role, double marker)
{
    const double radius = 0.45 * page->font_size, half = text_width(text) * page->em / 2;
    const double x = fmin(fmax(own.x, page->left + half + radius), page->right - half - radius);
    page_add_text(page,
                  (struct placed_text){text, {x, own.y - marker - radius}, ALIGN_CENTRE, role, 0});
}

/* For a label that has no room along its line, and no caption to go to. */
static void point_at_guide(struct scene *scene, const struct figure *figure, size_t guide,
                           double marker)
{
    static const double shares[] = {0.5, 0.75, 0.25, 0.9, 0.1};
    const struct stroke line = scene->strokes[guide];
    const char *text = figure->guides[guide].label;
    for (int ring = NEAR_RINGS; ring < ALL_RINGS; ring++) {
        for (size_t i = 0; i < COUNT_OF(shares); i++) {
            const struct position at = {line.from.x + shares[i] * (line.to.x - line.from.x),
                                        line.from.y + shares[i] * (line.to.y - line.from.y)};
            if (place_near(scene, figure, at, text, TEXT_FAINT, ring, ring + 1, 0))
                return;
        }
    }
    place_over(scene->page,
               (struct position){(line.from.x + line.to.x) / 2, (line.from.y + line.to.y) / 2},
               text, TEXT_FAINT, marker);
}

static struct position position_of(const struct scene *scene, const struct callout *callout)
{
    return page_position(scene->page, scene->sideways, callout->x, callout->y);
}

/* A note is always drawn, since the user asked for it and can move it. */
static void place_notes(struct scene *scene, const struct figure *figure, double marker)
{
    for (size_t i = 0; i < figure->callout_count; i++) {
        const struct callout *note = &figure->callouts[i];
        if (!note->is_optional && !place_near(scene, figure, position_of(scene, note), note->text,
                                              TEXT_PLAIN, NEAR_RINGS, ALL_RINGS, marker))
            place_over(scene->page, position_of(scene, note), note->text, TEXT_PLAIN, marker);
    }
}

/* Those that fit beside their points go first, and the rest further out. */
static void place_names(struct scene *scene, const struct figure *figure, double marker,
                        struct overflow *overflow)
{
    bool *is_placed = allocate_zeroed(figure->callout_count, sizeof *is_placed), lacks_some = false;
    const int rings = figure->callout_count > MOST_DISTANT_NAMES ? NEAR_RINGS : ALL_RINGS;
    for (int ring = 0; ring < rings; ring++) {
        lacks_some = false;
        for (size_t i = 0; i < figure->callout_count; i++) {
            const struct callout *name = &figure->callouts[i];
            is_placed[i] = is_placed[i] || !name->is_optional ||
                           place_near(scene, figure, position_of(scene, name), name->text,
                                      TEXT_FAINT, ring, ring + 1, marker);
            lacks_some |= !is_placed[i];
        }
    }
    free(is_placed);
    if (lacks_some && !overflow->lacks_names)
        strings_add(overflow->caption, "Points are named where there is room.");
    overflow->lacks_names |= lacks_some;
}

void place_labels(struct page *page, const struct figure *figure, const struct style *style,
                  struct overflow *overflow)
{
    struct scene scene = {.page = page, .sideways = figure->sideways};
    const double marker = 0.6 * style->marker_size;
    if (figure->guide_count + figure->callout_count == 0)
        return;
    for (size_t i = 0; i < figure->guide_count; i++) {
        const struct guide *guide = &figure->guides[i];
        add_stroke(&scene, guide->x1, guide->y1, guide->x2, guide->y2, 0.06 * page->font_size)
            ->yields = guide->role == GUIDE_RIDGE;
    }
    for (size_t i = 0; i < figure->series_count; i++)
        add_series(&scene, &figure->series[i], marker, figure->bar_base);
    scene.first_label = scene.stroke_count;
    add_tags(&scene, figure);
    place_notes(&scene, figure, marker);

    for (size_t i = 0; i < figure->guide_count; i++) {
        const struct guide *guide = &figure->guides[i];
        if (overflow->guides[i] || !guide->label ||
            place(&scene, figure, i, guide->label, marker) ||
            (guide->short_label && place(&scene, figure, i, guide->short_label, marker)))
            continue;
        if (overflow->has_no_caption && guide->role != GUIDE_RIDGE) {
            point_at_guide(&scene, figure, i, marker);
            continue;
        }
        overflow->guides[i] = true;
        if (guide->in_caption)
            strings_add(overflow->caption, guide->in_caption);
    }
    place_names(&scene, figure, marker, overflow);
    free(scene.strokes);
}
