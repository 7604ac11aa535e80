/* Lays a figure out on a page. The frame is the rectangle that holds the data.
 *
 * Positions are in points from the top left corner, with y downwards. Text is measured in font
 * sizes: multiply a width by `em`, and a height by `font_size`, to get points.
 *
 * A page starts blank, with only its size and copies of the figure's axes. arrange() then fixes
 * the edges of the frame, and each needs the ones before: the top follows from the title and
 * legend; the bottom from the column names, x label and caption; the left from the y ticks,
 * which depend on the frame's height; and the right from the x ticks, which depend on its width.
 * page_position() is valid only after that. The height is at first a request, and add_bottom()
 * replaces it with the height that was used.
 *
 * Labels of lines and points are placed last. One that finds no room becomes a sentence of the
 * caption, which can shrink the frame, so lay_out() then starts again from the blank page. A
 * label that has moved to the caption stays there, so the loop ends.
 *
 * The figure is never changed. The page owns a copy of every text that it places, but its axes
 * still point to the figure's labels and names, so the figure must outlive it. */
#include "chart/layout/page.h"

#include "chart/layout/placement.h"
#include "chart/layout/typeset.h"
#include "util/arena.h"
#include "util/memory.h"
#include "util/number_text.h"

#include <math.h>
#include <stdlib.h>

/* In units of the font size. */
#define EDGE 0.3
#define LINE 1.22
#define ROW 1.45
#define LEGEND_SAMPLE 3.1
#define LEGEND_GAP 0.7
#define TICK_GAP 0.5
#define COLOUR_SCALE 5.2
#define LONGEST_SLANTED 9.0
/* The share of a line that a caption may fill, since hinted letters in a PNG run a little wider. */
#define HINTING 0.98
/* How much wider bold text is, and a title, which is also larger. */
#define BOLD 1.08
#define TITLE (1.125 * BOLD)

struct position page_position(const struct page *page, bool sideways, double x, double y)
{
    const double down = sideways ? axis_share(&page->y, y) : 1 - axis_share(&page->y, y);
    return (struct position){page->left + axis_share(&page->x, x) * (page->right - page->left),
                             page->top + down * (page->bottom - page->top)};
}

void page_add_text(struct page *page, struct placed_text text)
{
    text.text = arena_copy(&page->arena, text.text);
    *APPEND(page->texts, page->text_count) = text;
}

static const char *shortened(struct page *page, const char *text, double width)
{
    return arena_adopt(&page->arena, text_shortened(text, width));
}

/* In units of the font size. */
static double usable_width(const struct page *page)
{
    return page->width / page->em - 2 * EDGE;
}

/* Adds lines of text, placed and styled like `first`. Returns the y below the last. */
static double add_lines(struct page *page, const struct strings *lines, struct placed_text first)
{
    const double step = (first.role == TEXT_TITLE ? 1.125 : 1) * LINE * page->font_size;
    const double top = first.at.y;
    for (size_t i = 0; i < lines->count; i++) {
        first.text = lines->items[i];
        first.at.y = top + ((double)i + 0.5) * step;
        page_add_text(page, first);
    }
    return top + (double)lines->count * step;
}

static double add_title(struct page *page, const char *title)
{
    struct strings lines = text_wrapped(title, usable_width(page) / TITLE, 3);
    const double edge = EDGE * page->font_size;
    const double below =
        add_lines(page, &lines, (struct placed_text){.at = {edge, edge}, .role = TEXT_TITLE});
    const double gap = lines.count ? 0.2 * page->font_size : 0;
    strings_free(&lines);
    return below + gap;
}

/* Fills columns of `rows` entries, and returns the width that they take. */
static double set_legend(struct page *page, size_t count, size_t rows, double top)
{
    double left = EDGE;
    for (size_t first = 0; first < count; first += rows) {
        double widest = 0;
        for (size_t i = first; i < count && i < first + rows; i++) {
            page->legend[i].at =
                (struct position){(left + LEGEND_SAMPLE) * page->em,
                                  top + ((double)(i - first) + 0.5) * LINE * page->font_size};
            widest = fmax(widest, text_width(page->legend[i].text));
        }
        left += LEGEND_SAMPLE + widest + LEGEND_GAP;
    }
    return left - LEGEND_GAP - EDGE;
}

static double add_legend(struct page *page, const struct figure *figure, double top)
{
    const size_t count = figure->legend_count;
    page->legend = allocate_zeroed(count, sizeof *page->legend);
    for (size_t i = 0; i < count; i++)
        page->legend[i].text =
            shortened(page, figure->legend[i].label, usable_width(page) - LEGEND_SAMPLE);
    size_t rows = count ? 1 : 0;
    while (set_legend(page, count, rows, top) > usable_width(page) && rows < count)
        rows++;
    return top + (double)rows * LINE * page->font_size;
}

static struct strings caption_lines(const struct page *page, const struct strings *sentences)
{
    char *caption = strings_join(sentences, " ");
    struct strings lines = text_wrapped(caption, HINTING * usable_width(page), 20);
    free(caption);
    return lines;
}

static double widest_name(const struct axis *axis)
{
    double widest = 0;
    for (size_t i = 0; i < axis->name_count; i++)
        widest =
            fmax(widest, text_width(axis->names[i].text) * (axis->names[i].heading ? BOLD : 1));
    return widest;
}

/* The width of the names or ticks beside the y axis. */
static double y_text_width(const struct page *page)
{
    double widest = widest_name(&page->y);
    for (size_t i = 0; i < page->y_ticks.count; i++)
        widest = fmax(widest, tick_width(&page->y_ticks.items[i]));
    return fmin(widest, 0.55 * usable_width(page));
}

static void set_left_side(struct page *page)
{
    const double length = (page->bottom - page->top) / page->em;
    page->y_ticks = axis_ticks(&page->y, length, false);
    for (size_t i = 0; page->y.is_mute && i < page->y_ticks.count; i++)
        if (*page->y_ticks.items[i].text)
            page->y_ticks.items[i] = (struct tick){page->y_ticks.items[i].value, " ", false};
    struct strings lines = text_wrapped(page->y.is_mute ? "" : page->y.label, length + 2, 3);
    for (size_t i = 0; i < lines.count; i++) {
        const struct position at = {(EDGE + ((double)i + 0.5) * LINE) * page->font_size,
                                    (page->top + page->bottom) / 2};
        page_add_text(page, (struct placed_text){lines.items[i], at, ALIGN_CENTRE, TEXT_PLAIN, 90});
    }
    const double label = lines.count ? (double)lines.count * LINE + 0.3 : 0;
    page->left = (EDGE + label + TICK_GAP) * page->font_size + y_text_width(page) * page->em;
    strings_free(&lines);
}

/* Extends the axis until the number at the end of each bar is inside the frame. */
static void make_room_for_tags(struct page *page, const struct figure *figure)
{
    const double length = (page->right - page->left) / page->em;
    double stretch = 1;
    for (size_t i = 0; i < figure->tag_count && !page->x.max_is_fixed; i++) {
        const double room = fmax(0.3, 1 - (text_width(figure->tags[i].text) + 0.8) / length);
        stretch = fmax(stretch, axis_share(&page->x, figure->tags[i].x) / room);
    }
    page->x.max = axis_value(&page->x, stretch);
}

static void set_right_side(struct page *page, const struct figure *figure, double margin)
{
    page->right = page->width - (figure->cell_count ? COLOUR_SCALE : 2 * EDGE) * page->font_size;
    page->right = fmin(page->right, page->width - margin);
    page->right = fmax(page->right, page->left + 2 * page->font_size);
    make_room_for_tags(page, figure);
    page->x_ticks = axis_ticks(&page->x, (page->right - page->left) / page->em, true);
    for (size_t i = 0; i < page->x_ticks.count; i++) {
        const struct tick *tick = &page->x_ticks.items[i];
        const double share = axis_share(&page->x, tick->value);
        const double limit = page->width - (tick_width(tick) / 2 + EDGE) * page->em;
        if (share > 0.5)
            page->right = fmin(page->right, page->left + (limit - page->left) / share);
    }
}

static void add_row_names(struct page *page, bool sideways)
{
    const double width = y_text_width(page);
    const double pitch = (page->bottom - page->top) / (double)page->y.name_count;
    const size_t stride = (size_t)fmax(1, ceil(page->font_size / pitch - 1e-9));
    for (size_t i = 0; i < page->y.name_count; i += stride) {
        const struct axis_name *name = &page->y.names[i];
        const struct position at = {page->left - TICK_GAP * page->font_size,
                                    page_position(page, sideways, page->x.min, (double)i).y};
        page_add_text(page, (struct placed_text){
                                shortened(page, name->text, width / (name->heading ? BOLD : 1)), at,
                                ALIGN_RIGHT, name->heading ? TEXT_HEADING : TEXT_PLAIN, 0});
    }
}

/* Slants the names under the frame if they would overlap. The frame's width is not yet known, so it
 * is estimated. A heat map leaves out some names instead. */
static void slant_column_names(struct page *page, const struct figure *figure)
{
    const double widest = widest_name(&page->x);
    const double pitch = (usable_width(page) - 5) / (double)page->x.name_count;
    page->names_depth = 1.6;
    if (!page->x.name_count || figure->cell_count || widest + 0.4 <= pitch)
        return;
    page->names_degrees = pitch >= 1.45 ? 45 : 90;
    page->names_depth = 1.1 + fmin(widest, LONGEST_SLANTED) *
                                  sin(page->names_degrees * M_PI / 180) * page->em /
                                  page->font_size;
}

static void add_column_names(struct page *page, const struct figure *figure)
{
    const size_t count = page->x.name_count;
    const double pitch = (page->right - page->left) / page->em / (double)count;
    const double need = page->names_degrees ? 0.95 : fmin(widest_name(&page->x), 4) + 0.4;
    const size_t stride =
        figure->cell_count || page->names_degrees ? (size_t)fmax(1, ceil(need / pitch)) : 1;
    /* The last name is always kept, since it may be the geomean or the latest run. */
    for (size_t i = figure->cell_count ? 0 : (count - 1) % stride; i < count; i += stride) {
        const struct axis_name *name = &page->x.names[i];
        const struct position at = {page_position(page, false, (double)i, 0).x,
                                    page->bottom +
                                        (page->names_degrees ? 0.5 : 0.85) * page->font_size};
        const double room = page->names_degrees == 0 ? (double)stride * pitch - 0.1
                            : page->names_degrees == 90
                                ? LONGEST_SLANTED
                                : fmin(LONGEST_SLANTED, M_SQRT2 * (at.x / page->em - 2 * EDGE));
        page_add_text(page, (struct placed_text){shortened(page, name->text, room), at,
                                                 page->names_degrees ? ALIGN_RIGHT : ALIGN_CENTRE,
                                                 name->heading ? TEXT_HEADING : TEXT_PLAIN,
                                                 page->names_degrees});
    }
}

static void add_tags(struct page *page, const struct figure *figure)
{
    for (size_t i = 0; i < figure->tag_count; i++) {
        const struct tag *tag = &figure->tags[i];
        struct position at = page_position(page, true, fmax(tag->x, page->x.min), tag->y);
        at.x += 0.45 * page->font_size;
        if (at.x + text_width(tag->text) * page->em <= page->right)
            page_add_text(page, (struct placed_text){tag->text, at, ALIGN_LEFT, TEXT_PLAIN, 0});
    }
}

static void add_cell_texts(struct page *page, const struct figure *figure)
{
    double widest = 0, widest_short = 0;
    for (size_t i = 0; i < figure->cell_count; i++) {
        widest = fmax(widest, text_width(figure->cells[i].text));
        widest_short = fmax(widest_short, text_width(figure->cells[i].short_text));
    }
    const double width = (page->right - page->left) / page->em / (double)page->x.name_count - 0.3;
    const double height = (page->bottom - page->top) / (double)page->y.name_count;
    for (size_t i = 0; i < figure->cell_count && widest_short <= width; i++) {
        const struct cell *cell = &figure->cells[i];
        if (height >= page->font_size)
            page_add_text(
                page,
                (struct placed_text){
                    widest <= width ? cell->text : cell->short_text,
                    page_position(page, false, cell->x, cell->y), ALIGN_CENTRE,
                    cell->share < (figure->least_share + 100) / 2 ? TEXT_ON_DARK : TEXT_PLAIN, 0});
    }
    const struct position beside = {page->width - (EDGE + LINE / 2) * page->font_size,
                                    (page->top + page->bottom) / 2};
    page_add_text(page,
                  (struct placed_text){figure->cell_scale, beside, ALIGN_CENTRE, TEXT_PLAIN, 90});
}

static double frame_height(const struct page *page, const struct figure *figure, double left_over,
                           bool exact)
{
    const double rows = (double)figure->y.name_count * page->font_size;
    if (figure->sideways)
        return exact ? fmax(left_over, rows) : fmax(ROW * rows, fmin(left_over, 2.2 * rows));
    return fmax(left_over, exact ? 5 * page->font_size : page->least_frame);
}

static void add_bottom(struct page *page, const struct strings *x_label,
                       const struct strings *caption)
{
    double widest = 0;
    for (size_t i = 0; i < x_label->count; i++)
        widest = fmax(widest, text_width(x_label->items[i]));
    const double middle =
        fmin((page->left + page->right) / 2, page->width - (widest / 2 + EDGE) * page->em);
    double y = page->bottom + page->names_depth * page->font_size;
    y = add_lines(page, x_label,
                  (struct placed_text){NULL, {middle, y}, ALIGN_CENTRE, TEXT_PLAIN, 0});
    y += caption->count ? 0.35 * page->font_size : 0;
    y = add_lines(page, caption,
                  (struct placed_text){.at = {EDGE * page->font_size, y}, .role = TEXT_FAINT});
    page->height = y + EDGE * page->font_size;
}

static void arrange(struct page *page, const struct figure *figure, const struct strings *sentences,
                    bool exact, struct panel_frame frame)
{
    page->top = add_legend(page, figure, add_title(page, figure->title)) + 0.55 * page->font_size;
    page->top = fmax(page->top, frame.top);
    slant_column_names(page, figure);
    struct strings x_label = text_wrapped(page->x.label, usable_width(page), 2);
    struct strings caption = figure->no_caption || figure->is_panel
                                 ? (struct strings){0}
                                 : caption_lines(page, sentences);
    const double below = page->names_depth + (double)(x_label.count + caption.count) * LINE +
                         (caption.count ? 0.35 : 0) + EDGE;
    const double left_over = page->height - page->top - below * page->font_size;
    page->bottom =
        page->top + (frame.height ? frame.height : frame_height(page, figure, left_over, exact));
    set_left_side(page);
    page->left = fmax(page->left, frame.left);
    set_right_side(page, figure, frame.right);
    if (page->y.name_count)
        add_row_names(page, figure->sideways);
    if (page->x.name_count)
        add_column_names(page, figure);
    if (figure->cell_count)
        add_cell_texts(page, figure);
    add_tags(page, figure);
    add_bottom(page, &x_label, &caption);
    strings_free(&x_label);
    strings_free(&caption);
}

static struct page blank_page(const struct style *style, double width, double height)
{
    return (struct page){.width = width,
                         .height = height,
                         .font_size = style->font_size,
                         .least_frame = 72 * style->least_frame,
                         .em = style->font_size * style->font_width};
}

static struct page lay_out(const struct figure *figure, const struct style *style,
                           struct page blank, bool exact, struct panel_frame frame)
{
    struct strings sentences = {0};
    for (size_t i = 0; i < figure->caption.count; i++)
        strings_add(&sentences, figure->caption.items[i]);
    struct overflow overflow = {allocate_zeroed(figure->guide_count, sizeof(bool)), false,
                                &sentences, figure->no_caption};
    blank.x = figure->x;
    blank.y = figure->y;
    /* A label that moves to the caption may shrink the frame, and so crowd out another. */
    for (;;) {
        struct page page = blank;
        arrange(&page, figure, &sentences, exact, frame);
        const size_t before = sentences.count;
        place_labels(&page, figure, style, &overflow);
        if (sentences.count == before) {
            for (size_t i = figure->caption.count; i < sentences.count; i++)
                strings_add(&page.overflow, sentences.items[i]);
            strings_free(&sentences);
            free(overflow.guides);
            return page;
        }
        page_free(&page);
    }
}

struct page page_lay_out(const struct figure *figure, const struct style *style, double width,
                         double height)
{
    return lay_out(figure, style,
                   blank_page(style, 72 * (width ? width : style->width),
                              72 * (height ? height : style->height)),
                   height != 0, (struct panel_frame){0});
}

struct page page_lay_out_panel(const struct figure *figure, const struct style *style,
                               struct panel_frame frame)
{
    struct figure bare = *figure;
    bare.legend_count = 0;
    bare.is_panel = true;
    struct page blank = blank_page(style, frame.width, 0);
    blank.least_frame = fmin(blank.least_frame, 0.55 * frame.width);
    return lay_out(&bare, style, blank, false, frame);
}

struct page page_lay_out_surround(const struct figure *figure, const struct style *style,
                                  double width, double room)
{
    struct page page = blank_page(style, width, 0);
    page.top = add_legend(&page, figure, add_title(&page, figure->title));
    page.bottom = page.top + room;
    struct strings caption =
        figure->no_caption ? (struct strings){0} : caption_lines(&page, &figure->caption);
    const double edge = EDGE * page.font_size;
    page.height = add_lines(&page, &caption,
                            (struct placed_text){.at = {edge, page.bottom}, .role = TEXT_FAINT}) +
                  (caption.count ? edge : 0);
    strings_free(&caption);
    return page;
}

void page_move(struct page *page, const struct page *whole, struct position corner)
{
    page->width = whole->width;
    page->height = whole->height;
    page->left += corner.x;
    page->right += corner.x;
    page->top += corner.y;
    page->bottom += corner.y;
    for (size_t i = 0; i < page->text_count; i++) {
        page->texts[i].at.x += corner.x;
        page->texts[i].at.y += corner.y;
    }
    for (struct leader *one = page->leaders; one < page->leaders + page->leader_count; one++)
        *one = (struct leader){{one->from.x + corner.x, one->from.y + corner.y},
                               {one->to.x + corner.x, one->to.y + corner.y}};
}

void page_free(struct page *page)
{
    free(page->x_ticks.items);
    free(page->y_ticks.items);
    free(page->texts);
    free(page->legend);
    free(page->leaders);
    strings_free(&page->overflow);
    arena_free(&page->arena);
}
