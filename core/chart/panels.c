/* A [figure]: several charts on one page, with aligned frames, shared axes and one legend.
 *
 * The first `count` entries of `specs`, `facets` and `panels` belong together, in reading order.
 * The specs are shallow copies of the plots', and own nothing. `surround` has no data, and holds
 * the title, legend and caption of the whole.
 *
 * The panels are built twice. The first pass finds their ranges and labels, and drops those with
 * nothing to draw. The shared ranges are then written into the specs, as if the sections had
 * asked for them, and the second pass builds the final figures. Each panel adds to the common
 * legend as it is built, so that a later one can reuse the style of a series with the same
 * label.
 *
 * Layout repeats too, since margins depend on ticks, and ticks on the size of the frame. Each
 * panel is laid out with its corner at the origin, and is moved into place only at the end. */
#include "chart/builder.h"
#include "util/memory.h"

#include <math.h>
#include <strings.h>

#define USUAL_STYLE "paper-wide"
/* In units of the font size. */
#define NARROWEST_PANEL 19.0
#define SMALLEST_FRAME 4.0
#define GUTTER 1.5

struct composition {
    struct chart_builder *builder;
    const struct chart_spec *spec;
    struct style style;
    struct chart_spec specs[MOST_PANELS]; /* shallow copies, whose axes may be changed */
    struct facet facets[MOST_PANELS];
    struct panel panels[MOST_PANELS], surround;
    size_t count, across;
    struct strings labelled, labels; /* of all its plots */
    bool labels_agree;
    struct arena arena;
};

/* A plot that splits gives a panel for each of its charts. */
static void add_plot(struct composition *all, const struct chart_spec *plot)
{
    for (size_t i = 0; i < plot->query.labelled.count; i++) {
        strings_add(&all->labelled, plot->query.labelled.items[i]);
        strings_add(&all->labels, plot->query.labels.items[i]);
    }
    struct facets facets = facets_of(all->builder, plot, &all->arena);
    for (size_t i = 0; i < facets.count; i++) {
        if (all->count == MOST_PANELS) {
            remark(all->builder, "[figure %s] has only its first %d panels", all->spec->query.name,
                   MOST_PANELS);
            break;
        }
        all->specs[all->count] = *plot;
        all->facets[all->count++] = facets.items[i];
    }
}

static void free_figures(struct composition *all)
{
    for (size_t i = 0; i < all->count; i++)
        figure_free(&all->panels[i].figure);
    figure_free(&all->surround.figure);
}

/* Builds each panel's figure and the common legend. Drops the panels that have nothing to draw. */
static void build_panels(struct composition *all)
{
    const char *dropped = NULL;
    size_t kept = 0;
    all->surround.figure =
        (struct figure){.title = all->spec->query.title ? all->spec->query.title : ""};
    all->labels_agree = true;
    for (size_t i = 0; i < all->count; i++) {
        struct figure *figure = &all->panels[kept].figure;
        *figure = (struct figure){.title = ""};
        struct chart_input input = {.spec = &all->specs[i],
                                    .style = &all->style,
                                    .figure = figure,
                                    .shared = &all->surround.figure};
        const bool is_built = build_figure(all->builder, &input, &all->facets[i]);
        if (is_built && figure->legend_count) {
            const char *own =
                arena_format(&all->arena, "%d %s", input.drops_device, input.view.repeated);
            all->labels_agree &= !dropped || text_equal(dropped, own);
            dropped = own;
        }
        if (!is_built) {
            figure_free(figure);
            continue;
        }
        /* The figure's own caption replaces those of its panels. */
        figure->no_caption |= all->spec->query.caption != NULL;
        /* Tuning charts use the same labels with different styles, so their entries get the panel's
         * letter. */
        const char *lead = has_trait(input.spec, CHART_ONE_SEARCH)
                               ? arena_format(&all->arena, "(%c) ", 'a' + (int)kept)
                               : "";
        for (size_t k = 0; k < figure->legend_count; k++)
            figure_add_legend(&all->surround.figure,
                              arena_format(&all->arena, "%s%s", lead, figure->legend[k].label),
                              figure->legend[k].style, figure->legend[k].mark);
        figure->title = arena_format(&figure->arena, "(%c) %s", 'a' + (int)kept,
                                     *figure->title ? figure->title : all->facets[i].phrase);
        all->specs[kept] = all->specs[i];
        all->facets[kept++] = all->facets[i];
    }
    all->count = kept;
}

/* As in a section, y is the measured axis even where that lies on its side. */
static const struct axis *axis_of(const struct figure *figure, bool is_y)
{
    return is_y != figure->sideways ? &figure->y : &figure->x;
}

static const char *quantity_on(const struct axis *axis)
{
    return axis->label_in_thousands ? axis->label_in_thousands : axis->label;
}

/* Gives every panel the range and scale that hold them all. */
static bool share_axis(struct composition *all, bool is_y)
{
    const struct strings *asked = &all->spec->shared_axes;
    const bool is_asked = strings_find(asked, is_y ? "y" : "x") >= 0;
    struct axis joint = *axis_of(&all->panels[0].figure, is_y);
    struct axis_request request = {.min = NAN, .max = NAN};
    bool is_alike = true, is_unconstrained = true, has_tags = false;
    for (size_t i = 0; i < all->count; i++) {
        const struct axis *own = axis_of(&all->panels[i].figure, is_y);
        const struct axis_request *wish = is_y ? &all->specs[i].y_axis : &all->specs[i].x_axis;
        is_alike &= !own->name_count && own->unit == joint.unit && own->zero_at == joint.zero_at &&
                    text_equal(own->label_in_thousands, joint.label_in_thousands) &&
                    (is_asked || text_equal(quantity_on(own), quantity_on(&joint)));
        is_unconstrained &= isnan(wish->min) && isnan(wish->max) && wish->scale == SCALE_AUTO;
        has_tags |= all->panels[i].figure.sideways;
        axis_include(&joint, own->least);
        axis_include(&joint, own->least_positive ? own->least_positive : own->least);
        axis_include(&joint, own->most);
        joint.log |= own->log;
        request.min = fmin(request.min, wish->min);
        request.max = fmax(request.max, wish->max);
    }
    if (is_asked && !is_alike)
        remark(all->builder, "[figure %s] cannot share %s: its panels show different things there",
               all->spec->query.name, is_y ? "y" : "x");
    if (!is_alike || all->count < 2 ||
        !(is_asked || (!asked->count && is_unconstrained && !has_tags)))
        return false;
    axis_fit(&joint, &request);
    for (size_t i = 0; i < all->count; i++) {
        struct axis_request *wish = is_y ? &all->specs[i].y_axis : &all->specs[i].x_axis;
        *wish = (struct axis_request){wish->label, joint.min,
                                      has_tags && isnan(request.max) ? axis_value(&joint, 1.25)
                                                                     : joint.max,
                                      joint.log ? SCALE_LOG : SCALE_LINEAR};
    }
    return true;
}

static void settle_panels(struct composition *all)
{
    share_axis(all, false);
    const bool shares_y = share_axis(all, true);
    for (size_t i = 0; !all->labels_agree && i < all->count; i++)
        all->specs[i].full_labels = ANSWER_YES;
    free_figures(all);
    build_panels(all);
    for (size_t i = 1; shares_y && i < all->count; i++) {
        struct figure *figure = &all->panels[i].figure;
        const struct figure *first = &all->panels[i - i % all->across].figure;
        figure->y.is_mute = figure != first && !figure->sideways && !first->sideways &&
                            text_equal(figure->y.label, first->y.label);
    }
}

static void lay_out_panels(struct composition *all, const struct panel_frame *frames)
{
    for (size_t i = 0; i < all->count; i++) {
        page_free(&all->panels[i].page);
        all->panels[i].page = page_lay_out_panel(&all->panels[i].figure, &all->style, frames[i]);
    }
}

/* The same margins down each column, and frames of one width if that leaves them room. */
static void align_columns(const struct composition *all, struct panel_frame *frames, double width)
{
    double left[MOST_PANELS] = {0}, right[MOST_PANELS] = {0}, room = width;
    for (size_t column = 0; column + 1 < all->across; column++)
        right[column] = GUTTER * all->style.font_size;
    for (size_t i = 0; i < all->count; i++) {
        const struct page *page = &all->panels[i].page;
        left[i % all->across] = fmax(left[i % all->across], page->left);
        right[i % all->across] = fmax(right[i % all->across], page->width - page->right);
    }
    for (size_t column = 0; column < all->across; column++)
        room -= left[column] + right[column];
    room /= (double)all->across;
    for (size_t i = 0; i < all->count; i++) {
        frames[i].left = left[i % all->across];
        frames[i].right = right[i % all->across];
        if (room >= SMALLEST_FRAME * all->style.font_size)
            frames[i].width = frames[i].left + room + frames[i].right;
    }
}

static void align_rows(const struct composition *all, struct panel_frame *frames)
{
    for (size_t i = 0; i < all->count; i++) {
        const size_t first = i - i % all->across;
        for (size_t k = first; k < first + all->across && k < all->count; k++) {
            const struct page *page = &all->panels[k].page;
            frames[i].top = fmax(frames[i].top, page->top);
            frames[i].height = fmax(frames[i].height, page->bottom - page->top);
        }
    }
}

/* Gives the height of all the rows. If `whole` is given, also moves the panels onto it. */
static double stack_panels(struct composition *all, const struct page *whole)
{
    struct position corner = {0, 0};
    double tallest = 0;
    for (size_t i = 0; i < all->count; i++) {
        struct page *page = &all->panels[i].page;
        if (i % all->across == 0) {
            corner = (struct position){0, corner.y + tallest};
            tallest = 0;
        }
        const double width = page->width;
        tallest = fmax(tallest, page->height);
        if (whole)
            page_move(page, whole, (struct position){corner.x, whole->top + corner.y});
        corner.x += width;
    }
    return corner.y + tallest;
}

static bool panel_says(const struct panel *panel, const char *sentence)
{
    return !panel->figure.no_caption && (strings_find(&panel->figure.caption, sentence) >= 0 ||
                                         strings_find(&panel->page.overflow, sentence) >= 0);
}

/* Sentences that every panel has come first, and once. The rest follow with their letter. */
static void gather_captions(struct composition *all)
{
    struct figure *whole = &all->surround.figure;
    strings_free(&whole->caption);
    for (size_t round = 0; round <= all->count; round++) {
        const struct panel *panel = &all->panels[round ? round - 1 : 0];
        const struct strings *own = &panel->figure.caption, *overflow = &panel->page.overflow;
        const char *lead = round ? arena_format(&all->arena, "(%c) ", 'a' + (int)round - 1) : "";
        for (size_t i = 0; !panel->figure.no_caption && i < own->count + overflow->count; i++) {
            const char *sentence = i < own->count ? own->items[i] : overflow->items[i - own->count];
            bool is_general = true;
            for (size_t k = 0; k < all->count; k++)
                is_general &= panel_says(&all->panels[k], sentence);
            if (is_general == (round == 0)) {
                strings_format(&whole->caption, "%s%s", lead, sentence);
                lead = "";
            }
        }
    }
    take_caption(whole, all->spec);
}

static void lay_out_surround(struct composition *all, double width)
{
    gather_captions(all);
    page_free(&all->surround.page);
    all->surround.page =
        page_lay_out_surround(&all->surround.figure, &all->style, width, stack_panels(all, NULL));
}

static void lay_out(struct composition *all, double width)
{
    struct panel_frame frames[MOST_PANELS] = {0};
    for (size_t i = 0; i < all->count; i++)
        frames[i].width = width / (double)all->across;
    lay_out_panels(all, frames);
    align_columns(all, frames, width);
    lay_out_panels(all, frames);
    align_rows(all, frames);
    lay_out_panels(all, frames);
    lay_out_surround(all, width);
    const size_t rows = (all->count + all->across - 1) / all->across;
    const double spare = all->spec->height ? 72 * all->spec->height - all->surround.page.height : 0;
    for (size_t i = 0; i < all->count; i++)
        frames[i].height =
            fmax(frames[i].height + spare / (double)rows, SMALLEST_FRAME * all->style.font_size);
    /* Another height has other ticks, which may need other margins. */
    lay_out_panels(all, frames);
    align_columns(all, frames, width);
    lay_out_panels(all, frames);
    lay_out_surround(all, width);
    stack_panels(all, &all->surround.page);
}

/* As many as fit, in rows of about one length. */
static size_t count_across(const struct composition *all, double width)
{
    const double count = (double)all->count;
    const double fit = fmax(1, floor(width / (NARROWEST_PANEL * all->style.font_size)));
    return (size_t)fmin(count, all->spec->panels_across ? (double)all->spec->panels_across
                                                        : ceil(count / ceil(count / fit)));
}

static void compose(struct composition *all)
{
    const struct chart_spec *spec = all->spec;
    const double width = 72 * (spec->width ? spec->width : all->style.width);
    /* One legend has one name for a variant: the first that a panel gives it. */
    for (size_t i = 0; i < all->count; i++) {
        all->specs[i].query.labelled = all->labelled;
        all->specs[i].query.labels = all->labels;
    }
    build_panels(all);
    if (all->count) {
        all->across = count_across(all, width);
        settle_panels(all);
    }
    if (all->count == 0) {
        remark(all->builder, "[figure %s] is not drawn: none of its panels is", spec->query.name);
        return;
    }
    lay_out(all, width);
    add_chart(all->builder, (struct multiplot){all->panels, all->count, &all->surround},
              &all->style, spec->query.name,
              spec->query.title && *spec->query.title ? spec->query.title : spec->query.name, NULL);
}

bool make_figure(struct chart_builder *builder, const struct chart_spec *figure,
                 const struct chart_spec *plots, size_t plot_count)
{
    struct composition *all = allocate_zeroed(1, sizeof *all);
    all->builder = builder;
    all->spec = figure;
    const struct strings usual = {(char *[]){USUAL_STYLE}, 1}, *chosen = builder->request->styles;
    const bool fine = style_load(&all->style, chosen->count          ? chosen
                                              : figure->styles.count ? &figure->styles
                                                                     : &usual);
    for (size_t i = 0; fine && i < figure->panels.count; i++)
        for (size_t k = 0; k < plot_count; k++)
            if (strcasecmp(plots[k].query.name, figure->panels.items[i]) == 0)
                add_plot(all, &plots[k]);
    if (fine && builder->charts->count < MOST_CHARTS)
        compose(all);
    for (size_t i = 0; i < all->count; i++)
        page_free(&all->panels[i].page);
    page_free(&all->surround.page);
    free_figures(all);
    strings_free(&all->labelled);
    strings_free(&all->labels);
    style_free(&all->style);
    arena_free(&all->arena);
    free(all);
    return fine;
}
