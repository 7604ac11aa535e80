/* Where everything of a figure goes, in points from the top left corner. Title, legend and caption
 * have room of their own, so they never cover data. */
#ifndef PERFLAB_CHART_LAYOUT_PAGE_H
#define PERFLAB_CHART_LAYOUT_PAGE_H

#include "chart/layout/figure.h"
#include "chart/layout/style.h"

enum text_role {
    TEXT_TITLE,
    TEXT_PLAIN,
    TEXT_HEADING,
    TEXT_FAINT,
    TEXT_ON_DARK
};

enum alignment {
    ALIGN_LEFT,
    ALIGN_CENTRE,
    ALIGN_RIGHT
};

struct position {
    double x, y;
};

struct placed_text {
    const char *text;
    struct position at; /* y is the middle of the line */
    enum alignment alignment;
    enum text_role role;
    double degrees; /* anticlockwise */
};

/* A line from a note to the point that it refers to. */
struct leader {
    struct position from, to;
};

struct page {
    struct arena arena;
    double width, height;
    double left, right, top, bottom; /* the edges of the frame */
    double em;                       /* in points: the font size times the style's `font_width` */
    double font_size;
    double least_frame;
    double names_depth, names_degrees; /* height and slant of the names under the frame */
    struct strings overflow;           /* sentences for labels that found no room */
    struct axis x, y;                  /* the figure's, with room made for tags */
    struct ticks x_ticks, y_ticks;
    struct placed_text *texts;
    size_t text_count;
    struct leader *leaders;
    size_t leader_count;
    struct placed_text *legend; /* for each of the figure's entries */
};

/* The page grows taller than the style says if the frame would be cramped. `width` and `height`,
 * in inches, replace the style's unless they are 0, and then it grows only as a last resort. */
struct page page_lay_out(const struct figure *figure, const struct style *style, double width,
                         double height);
/* What a panel has in common with those beside and below it, in points. Where one is 0, the panel
 * takes what it needs. */
struct panel_frame {
    double width;       /* of the whole panel */
    double left, right; /* margins */
    double top, height; /* of its frame */
};

/* Without legend or caption. */
struct page page_lay_out_panel(const struct figure *figure, const struct style *style,
                               struct panel_frame frame);
/* Title, legend and caption around room for panels, from `top` to `bottom`. */
struct page page_lay_out_surround(const struct figure *figure, const struct style *style,
                                  double width, double room);
/* Moves a panel's page onto `whole`, with its top left corner at `corner`. */
void page_move(struct page *page, const struct page *whole, struct position corner);
void page_free(struct page *page);

struct position page_position(const struct page *page, bool sideways, double x, double y);
void page_add_text(struct page *page, struct placed_text text);

#endif
