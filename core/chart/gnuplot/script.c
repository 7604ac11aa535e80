#include "chart/gnuplot/script.h"

#include "chart/gnuplot/quote.h"
#include "util/arena.h"
#include "util/memory.h"
#include "util/strbuf.h"

#include <math.h>
#include <string.h>

enum {
    MOST_MARKERS = 64 /* on a line */,
    FIRST_LABEL = 1001 /* labels in a style file get the lowest free numbers */
};

struct writer {
    struct strbuf *to;
    const struct figure *figure;
    const struct page *page;
    const struct style *style;
    const struct panel
        *surround; /* the owner of the legend, while the last panel is written; otherwise NULL */
    const char *suffix; /* of this panel's blocks of data */
    struct arena arena;
    size_t labels; /* set so far */
    size_t plots;  /* the parts of the plot command so far */
};

static const char HELPERS[] =
    "# Places are in points from the left and top edges; sizes follow the style.\n"
    "across(x) = x / (72.0 * width)\n"
    "down(y) = 1 - y / (72.0 * height)\n"
    "cycle(list, i) = word(list, (i - 1) % words(list) + 1)\n"
    "colour(look) = look ? cycle(colours, look) : neutral_colour\n"
    "marker(look, variation) = cycle(markers, look + (look == 0) + variation / 2) - variation % 2\n"
    "\n"
    "# Text is plain. For LaTeX it is escaped and given its size.\n"
    "tex_char(c) = strstrt('#$%&_{}', c) ? '\\'.c : c eq '\\' ? '\\textbackslash{}' : \\\n"
    "    c eq '^' ? '\\textasciicircum{}' : c eq '~' ? '\\textasciitilde{}' : \\\n"
    "    c eq '<' ? '\\textless{}' : c eq '>' ? '\\textgreater{}' : c eq '|' ? '\\textbar{}' : \\\n"
    "    c eq '\u00d7' ? '$\\times$' : c eq '\u00b5' ? '$\\mu$' : \\\n"
    "    strstrt(\"-[]!?\", c) ? '{'.c.'}' : c\n"
    "tex(s) = strlen(s) > 1 ? tex(s[1:strlen(s) / 2]).tex(s[strlen(s) / 2 + 1:*]) : \\\n"
    "    s eq '' ? s : tex_char(s)\n"
    "plain(s) = format eq 'tex' ? '\\mbox{'.tex(s).'}' : s\n"
    "bold(s) = format eq 'tex' ? '\\textbf{'.tex(s).'}' : s\n"
    "signs(s) = format eq 'tex' ? tex(s) : s\n"
    "power(n) = sprintf(format eq 'tex' ? '10\\textsuperscript{%d}' : '10^{%d}', n)\n"
    "regular_font = sprintf('%s,%g', font_name, font_size)\n"
    "heading_font = sprintf('%s Bold,%g', font_name, font_size)\n"
    "title_font = sprintf('%s Bold,%g', font_name, 1.125 * font_size)\n\n";

/* The factors make a line width of 1 one point, and so for markers and dashes, in every format. */
static const char TERMINALS[] =
    "    marker_unit = 1 / 6.0\n"
    "    file = name.'.'.format\n"
    "    if (format eq 'pdf') {\n"
    "        set terminal pdfcairo size width, height font regular_font fontscale 0.75 \\\n"
    "            linewidth 2 dashlength 3\n"
    "    }\n"
    "    if (format eq 'png') {\n"
    "        set terminal pngcairo size width * dpi, height * dpi font regular_font \\\n"
    "            fontscale dpi / 96.0 linewidth dpi / 72.0 pointscale dpi / 72.0 dashlength 3\n"
    "    }\n"
    "    if (format eq 'svg') {\n"
    "        set terminal svg size width * 96, height * 96 font regular_font \\\n"
    "            fontscale 4 / 3.0 linewidth 4 / 3.0 dashlength 1.5 background 'white'\n"
    "        marker_unit = 1 / 4.5\n"
    "    }\n"
    "    if (format eq 'tex') {\n"
    "        set terminal cairolatex pdf size width, height font regular_font fontscale 0.75 \\\n"
    "            linewidth 4 dashlength 3 colortext \\\n"
    "            header sprintf('%s\\fontsize{%g}{%g}\\selectfont\\frenchspacing', \\\n"
    "                tex_font, font_size, font_size)\n"
    "        file = name.'-latex.tex'\n"
    "    }\n"
    "    set output file\n"
    "    set pointsize marker_size * marker_unit\n\n";

static const char *quoted(struct writer *writer, const char *text)
{
    return arena_adopt(&writer->arena, quote_for_gnuplot(text));
}

static const char *block_of(struct writer *writer, size_t series)
{
    return arena_format(&writer->arena, "$series%zu%s", series + 1, writer->suffix);
}

static void write_number(struct strbuf *to, double value, char after)
{
    if (isfinite(value))
        strbuf_format(to, "%.7g%c", value, after);
    else
        strbuf_format(to, "NaN%c", after);
}

static bool has_intervals(const struct series *series)
{
    for (size_t i = 0; i < series->point_count; i++)
        if (series->points[i].low <= series->points[i].high)
            return true;
    return false;
}

static void write_series_data(struct writer *writer, size_t index)
{
    const struct series *series = &writer->figure->series[index];
    struct strbuf *to = writer->to;
    strbuf_format(to, "# %s\n%s << END\n", quoted(writer, series->label), block_of(writer, index));
    for (size_t i = 0; i < series->point_count; i++) {
        const struct point *point = &series->points[i];
        const bool level = series->mark == MARK_LEVEL;
        for (int end = 0; end <= level; end++) {
            write_number(to,
                         !level ? point->x
                         : end  ? writer->page->x.max
                                : writer->page->x.min,
                         ' ');
            write_number(to, point->y, ' ');
            write_number(to, point->low, ' ');
            write_number(to, point->high, '\n');
        }
        if (level)
            strbuf_add(to, "\n");
    }
    strbuf_add(to, "END\n");
}

static const char *const GUIDE_NAMES[] = {"roof", "lesser_roof", "ridge", "reference"};

static bool has_guides(const struct figure *figure, enum guide_role role)
{
    for (size_t i = 0; i < figure->guide_count; i++)
        if (figure->guides[i].role == role)
            return true;
    return false;
}

static void write_guide_data(struct writer *writer, enum guide_role role)
{
    strbuf_format(writer->to, "$%ss%s << END\n", GUIDE_NAMES[role], writer->suffix);
    for (size_t i = 0; i < writer->figure->guide_count; i++) {
        const struct guide *guide = &writer->figure->guides[i];
        if (guide->role != role)
            continue;
        if (guide->in_caption)
            strbuf_format(writer->to, "# %s\n", quoted(writer, guide->in_caption));
        strbuf_format(writer->to, "%.7g %.7g\n%.7g %.7g\n\n", guide->x1, guide->y1, guide->x2,
                      guide->y2);
    }
    strbuf_add(writer->to, "END\n");
}

static void write_data(struct writer *writer)
{
    const struct figure *figure = writer->figure;
    struct strbuf *to = writer->to;
    if (figure->series_count)
        strbuf_format(to, "# The data: %s, and the two ends of the interval.\n",
                      figure->sideways ? "value, row" : "x, y");
    for (size_t i = 0; i < figure->series_count; i++)
        write_series_data(writer, i);
    for (enum guide_role role = 0; role < COUNT_OF(GUIDE_NAMES); role++)
        if (has_guides(figure, role))
            write_guide_data(writer, role);
    if (!figure->cell_count)
        return;
    strbuf_format(to,
                  "# The data: column, row, percentage, and 1 for the winner.\n$cells%s << END\n",
                  writer->suffix);
    for (size_t i = 0; i < figure->cell_count; i++) {
        const struct cell *cell = &figure->cells[i];
        strbuf_format(to, "%g %g ", cell->x, cell->y);
        write_number(to, cell->share, ' ');
        strbuf_format(to, "%d # %s\n", cell->outlined, quoted(writer, cell->text));
    }
    strbuf_add(to, "END\n");
}

static void write_axis(struct strbuf *to, char name, const struct axis *axis,
                       const struct ticks *ticks, bool reversed)
{
    if (axis->log)
        strbuf_format(to, "    set logscale %c\n", name);
    strbuf_format(to, "    set %crange [%.9g:%.9g]\n", name, reversed ? axis->max : axis->min,
                  reversed ? axis->min : axis->max);
    /* A single tick outside the range. Unsetting the ticks would lose their style, which the next
     * panel needs. */
    if (ticks->count == 0) {
        strbuf_format(to, "    set %ctics ('' -1)\n", name);
        return;
    }
    size_t line = to->length;
    strbuf_format(to, "    set %ctics (", name);
    for (size_t i = 0; i < ticks->count; i++) {
        const struct tick *tick = &ticks->items[i];
        if (to->length - line > 80) {
            line = to->length;
            strbuf_add(to, "\\\n        ");
        }
        if (tick->is_power)
            strbuf_format(to, "power(%s) %.9g", tick->text, tick->value);
        else if (strstr(tick->text, "\u00d7") || strstr(tick->text, "\u00b5"))
            strbuf_format(to, "signs(\"%s\") %.9g", tick->text, tick->value);
        else
            strbuf_format(to, "\"%s\" %.9g%s", tick->text, tick->value, *tick->text ? "" : " 1");
        strbuf_add(to, i + 1 < ticks->count ? ", " : ")\n");
    }
}

static void write_frame(const struct writer *writer)
{
    const struct page *page = writer->page;
    struct strbuf *to = writer->to;
    strbuf_format(to, "    set lmargin at screen across(%.2f)\n", page->left);
    strbuf_format(to, "    set rmargin at screen 1 - across(%.2f)\n", page->width - page->right);
    strbuf_format(to, "    set tmargin at screen down(%.2f)\n", page->top);
    strbuf_format(to, "    set bmargin at screen 1 - down(%.2f)\n", page->height - page->bottom);
    write_axis(to, 'x', &page->x, &page->x_ticks, false);
    write_axis(to, 'y', &page->y, &page->y_ticks, writer->figure->sideways);
    if (writer->figure->cell_count)
        strbuf_format(to,
                      "    set cbrange [%g:100]\n"
                      "    set cbtics %d\n"
                      "    set colorbox vertical user origin across(%.2f), down(%.2f) \\\n"
                      "        size across(%.2f), 1 - down(%.2f)\n",
                      writer->figure->least_share,
                      writer->figure->least_share < 50   ? 25
                      : writer->figure->least_share < 75 ? 10
                                                         : 5,
                      page->right + 0.5 * page->font_size, page->bottom, 0.7 * page->font_size,
                      page->bottom - page->top);
}

static void write_texts(struct writer *writer, const struct page *page)
{
    static const char *const alignments[] = {"left", "center", "right"};
    static const char *const roles[] = {
        [TEXT_TITLE] = " font title_font",         [TEXT_PLAIN] = "",
        [TEXT_HEADING] = " font heading_font",     [TEXT_FAINT] = " textcolor rgb faint_colour",
        [TEXT_ON_DARK] = " textcolor rgb 'white'",
    };
    for (size_t i = 0; i < page->text_count; i++) {
        const struct placed_text *text = &page->texts[i];
        const bool bold = text->role == TEXT_TITLE || text->role == TEXT_HEADING;
        strbuf_format(writer->to,
                      "    set label %zu %s(%s) \\\n"
                      "        at screen across(%.2f), down(%.2f) %s front noenhanced%s",
                      FIRST_LABEL + writer->labels++, bold ? "bold" : "plain",
                      quoted(writer, text->text), text->at.x, text->at.y,
                      alignments[text->alignment], roles[text->role]);
        if (fabs(text->degrees) >= 0.5)
            strbuf_format(writer->to, " rotate by %.0f", text->degrees);
        strbuf_add(writer->to, "\n");
    }
}

static void write_leaders(struct writer *writer)
{
    for (size_t i = 0; i < writer->page->leader_count; i++) {
        const struct leader *leader = &writer->page->leaders[i];
        strbuf_format(
            writer->to,
            "    set arrow %zu from screen across(%.2f), down(%.2f) \\\n"
            "        to screen across(%.2f), down(%.2f) nohead front linestyle reference_line\n",
            FIRST_LABEL + i, leader->from.x, leader->from.y, leader->to.x, leader->to.y);
    }
}

static void add_plot(struct writer *writer, const char *format, ...) PRINTF_LIKE(2);
static void add_plot(struct writer *writer, const char *format, ...)
{
    strbuf_add(writer->to, writer->plots++ ? ", \\\n        " : "\n    plot \\\n        ");
    va_list arguments;
    va_start(arguments, format);
    strbuf_add(writer->to, arena_adopt(&writer->arena, vformat_text(format, arguments)));
    va_end(arguments);
}

/* Hatching takes over where colours and pale colours run out, or the style has none. */
static const char *column_fill(struct writer *writer, struct series_style style)
{
    static const int patterns[] = {3, 1, 4, 2, 5, 6, 7};
    if (style.variation == 1 ||
        (style.variation == 0 && (!writer->style->bar_patterns || style.number == NEUTRAL_STYLE)))
        return !style.variation              ? "solid 1"
               : writer->style->bar_patterns ? "solid 0.1"
                                             : "solid 0.3";
    const size_t choice = writer->style->bar_patterns
                              ? (size_t)(style.number + 6 + style.variation) % COUNT_OF(patterns)
                              : 1 + (size_t)(style.variation - 2) % (COUNT_OF(patterns) - 1);
    return arena_format(&writer->arena, "pattern %d", patterns[choice]);
}

static const char *drawn_as(struct writer *writer, struct series_style style, enum mark mark)
{
    const char *colour = arena_format(&writer->arena, "lc rgb colour(%d)", style.number);
    const char *line = arena_format(&writer->arena, "lw line_width dt %d", style.variation % 5 + 1);
    const char *marker =
        arena_format(&writer->arena, "pt marker(%d, %d)", style.number, style.variation);
    switch (mark) {
    case MARK_LINE:
        return arena_format(&writer->arena, "linespoints %s %s %s", colour, line, marker);
    case MARK_POINTS:
        return arena_format(&writer->arena, "points %s lw line_width %s", colour, marker);
    case MARK_DOTS:
        return arena_format(&writer->arena,
                            "points %s lw thin_width %s ps 0.5 * marker_size * marker_unit", colour,
                            marker);
    case MARK_LEVEL:
        return arena_format(&writer->arena, "lines %s %s", colour, line);
    case MARK_COLUMNS:
        return arena_format(&writer->arena, "boxxyerror %s lw thin_width fs %s border", colour,
                            column_fill(writer, style));
    default:
        return arena_format(&writer->arena, "boxxyerror %s lw thin_width fs solid %g border",
                            colour, style.variation % 2 ? 0.3 : 1);
    }
}

/* Markers and whiskers would merge into a smear, and cost most of the time to draw. */
static bool is_dense(const struct series *series)
{
    return series->mark == MARK_LINE && series->point_count > MOST_MARKERS;
}

static void plot_intervals(struct writer *writer, size_t index, const char *colour,
                           const char *width)
{
    const struct series *series = &writer->figure->series[index];
    if (!has_intervals(series) || series->mark == MARK_LEVEL)
        return;
    /* gnuplot would draw an absent bound at the edge of the chart, so x goes missing with it. */
    const char *x = "($3 > 0 ? $1 : NaN)";
    if (is_dense(series))
        add_plot(writer,
                 "%s using %s:3:4 with filledcurves \\\n"
                 "            lc rgb %s fs transparent solid 0.25 noborder notitle",
                 block_of(writer, index), x, colour);
    else
        add_plot(writer,
                 "%s using %s:2:3:4 with %cerrorbars \\\n"
                 "            lc rgb %s lw %s pt -1 notitle",
                 block_of(writer, index), x, writer->figure->sideways ? 'x' : 'y', colour, width);
}

/* Intervals go under markers, and over bars, where a white rim shows them against any colour. */
static void plot_series(struct writer *writer, size_t index)
{
    const struct series *series = &writer->figure->series[index];
    const char *block = block_of(writer, index);
    const char *style = drawn_as(writer, series->style, series->mark);
    if (series->mark == MARK_BARS) {
        add_plot(writer,
                 "%s using 1:2:(%.7g):1:($2 - %g):($2 + %g) \\\n            with %s notitle", block,
                 writer->figure->bar_base, BAR_HALF_HEIGHT, BAR_HALF_HEIGHT, style);
    } else if (series->mark == MARK_COLUMNS) {
        add_plot(writer,
                 "%s using 1:2:($1 - %.5g):($1 + %.5g):(%.7g):2 \\\n            with %s notitle",
                 block, series->half_width, series->half_width, writer->figure->bar_base, style);
    } else {
        plot_intervals(writer, index,
                       arena_format(&writer->arena, "colour(%d)", series->style.number),
                       "thin_width");
        add_plot(writer, "%s using 1:2 with %s%s notitle", block, style,
                 series->enlargement
                     ? arena_format(&writer->arena, " ps %g * marker_size * marker_unit",
                                    1 + 0.7 * series->enlargement)
                 : is_dense(series) ? " pointnumber 12"
                                    : "");
        return;
    }
    if (series->mark == MARK_BARS ||
        series->half_width * (writer->page->right - writer->page->left) >
            1.5 * (double)writer->page->x.name_count)
        plot_intervals(writer, index, "'white'", "2.5 * thin_width");
    plot_intervals(writer, index, "'black'", "thin_width");
}

static void plot_cells(struct writer *writer)
{
    add_plot(writer,
             "$cells%s using 1:2:(0.5):(0.5):3 with boxxyerror \\\n"
             "            lc palette lw thin_width fs solid 1 border rgb 'white' notitle",
             writer->suffix);
    add_plot(writer,
             "$cells%s using 1:($4 > 0 ? $2 : NaN):(0.5):(0.5) with boxxyerror \\\n"
             "            lc rgb winner_colour lw 1.5 * line_width fs empty notitle",
             writer->suffix);
}

static void write_plot(struct writer *writer)
{
    const struct figure *figure = writer->figure;
    for (enum guide_role role = 0; role < COUNT_OF(GUIDE_NAMES); role++)
        if (has_guides(figure, role))
            add_plot(writer, "$%ss%s with lines linestyle %s_line notitle", GUIDE_NAMES[role],
                     writer->suffix, GUIDE_NAMES[role]);
    for (int enlargement = LARGEST_ENLARGEMENT; enlargement >= 0; enlargement--)
        for (size_t i = 0; i < figure->series_count; i++)
            if (figure->series[i].enlargement == enlargement)
                plot_series(writer, i);
    if (figure->cell_count)
        plot_cells(writer);
    const struct panel *owner = writer->surround;
    for (size_t i = 0; owner && i < owner->figure.legend_count; i++) {
        const struct legend_entry *entry = &owner->figure.legend[i];
        const struct placed_text *text = &owner->page.legend[i];
        add_plot(
            writer,
            "keyentry with %s \\\n            title plain(%s) at screen across(%.2f), down(%.2f)",
            drawn_as(writer, entry->style, entry->mark), quoted(writer, text->text), text->at.x,
            text->at.y);
    }
    strbuf_add(writer->to, "\n");
}

static void turn_to(struct writer *writer, struct multiplot multiplot, size_t index)
{
    writer->figure = &multiplot.panels[index].figure;
    writer->page = &multiplot.panels[index].page;
    writer->suffix = multiplot.surround ? arena_format(&writer->arena, "%c", 'a' + (int)index) : "";
    writer->surround = !multiplot.surround            ? multiplot.panels
                       : index + 1 == multiplot.count ? multiplot.surround
                                                      : NULL;
    writer->plots = writer->labels = 0;
}

static void write_panels(struct writer *writer, struct multiplot multiplot)
{
    strbuf_add(writer->to, multiplot.surround ? "    set multiplot\n" : "");
    for (size_t i = 0; i < multiplot.count; i++) {
        turn_to(writer, multiplot, i);
        write_frame(writer);
        write_texts(writer, writer->page);
        write_leaders(writer);
        if (multiplot.surround && writer->surround)
            write_texts(writer, &multiplot.surround->page);
        write_plot(writer);
        if (multiplot.surround)
            strbuf_format(
                writer->to,
                "    do for [i = %d:%zu] { unset label i; unset arrow i }\n    unset logscale\n\n",
                FIRST_LABEL, FIRST_LABEL + writer->labels);
    }
    strbuf_format(writer->to, "%s    unset output\n",
                  multiplot.surround ? "    unset multiplot\n" : "");
}

char *script_text(struct multiplot multiplot, const struct style *style, const char *stem,
                  const char *formats)
{
    struct strbuf script = {0};
    struct writer writer = {.to = &script, .style = style};
    struct strbuf *to = &script;
    strbuf_format(to,
                  "# A chart by perflab. `gnuplot FILE` draws it into the current folder, and\n"
                  "# `gnuplot -e \"formats = 'tex'\" FILE` chooses among pdf, svg, png and tex.\n"
                  "# perflab writes this file anew each time, so edit a copy.\n"
                  "reset\n"
                  "set encoding utf8\n"
                  "name = %s\n"
                  "if (!exists('formats')) { formats = '%s' }\n\n",
                  quoted(&writer, stem), formats);
    for (size_t i = 0; i < multiplot.count; i++) {
        turn_to(&writer, multiplot, i);
        write_data(&writer);
    }
    strbuf_format(
        to, "\n%s# The size that this chart was laid out for.\nwidth = %.4f\nheight = %.4f\n\n",
        style->code, multiplot.panels->page.width / 72, multiplot.panels->page.height / 72);
    strbuf_format(to, "%sdo for [format in formats] {\n%s", HELPERS, TERMINALS);
    write_panels(&writer, multiplot);
    strbuf_add(to, "}\n");
    arena_free(&writer.arena);
    return strbuf_take(&script);
}
