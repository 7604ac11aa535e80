/* `plot` and `report`: stored results, one folder or several overlaid. */
#include "chart/layout/style.h"
#include "cli/command.h"
#include "cli/sources.h"
#include "report/publish.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdint.h>
#include <stdlib.h>

/* An overlay belongs to none of its folders. */
#define OVERLAY_FOLDER "overlay"

typedef bool publisher(struct charts *charts, const struct tables *tables,
                       const struct sources *sources, const char *out);

static enum exit_status publish(const struct arguments *arguments, const char *formats,
                                publisher *write)
{
    struct strings styles = chosen_styles(option_value(arguments, "style"));
    struct chart_request request = {.styles = &styles, .formats = formats};
    struct outline *config = NULL;
    struct charts charts = {0};
    struct tables tables = {0};
    enum exit_status status = EXIT_BAD_INPUT;
    const bool readable = read_config(&config, option_value(arguments, "config")) &&
                          read_sources(&request.sources, &arguments->operands);
    request.config = config;
    if (readable && charts_make(&charts, &request) &&
        tables_make(&tables, &request.sources, config)) {
        const char *out = option_value(arguments, "out");
        if (!out && request.sources.count > 1)
            out = OVERLAY_FOLDER;
        status = write(&charts, &tables, &request.sources, out) ? EXIT_FINE : EXIT_CASE_FAILED;
    }
    tables_free(&tables);
    charts_free(&charts);
    sources_free(&request.sources);
    if (config)
        outline_free(config);
    strings_free(&styles);
    return status;
}

/* As a script takes them; NULL after a complaint. */
static char *read_formats(const char *option)
{
    struct strings known = strings_split(USUAL_FORMATS " tex", " ");
    struct strings formats = strings_split(option ? option : USUAL_FORMATS, ", ");
    bool fine = formats.count > 0;
    for (size_t i = 0; i < formats.count; i++) {
        make_lower_case(formats.items[i]);
        if (text_equal(formats.items[i], "latex") || text_equal(formats.items[i], "cairolatex")) {
            free(formats.items[i]);
            formats.items[i] = copy_text("tex");
        }
        fine &= strings_find(&known, formats.items[i]) >= 0;
    }
    if (!fine)
        complain("--format takes a list of pdf, svg, png and tex, not '%s'", option);
    char *joined = fine ? strings_join(&formats, " ") : NULL;
    strings_free(&formats);
    strings_free(&known);
    return joined;
}

static bool draw_and_tabulate(struct charts *charts, const struct tables *tables,
                              const struct sources *sources, const char *out)
{
    return publish_charts(charts, sources, out) && publish_tables(tables, sources, out);
}

static enum exit_status run_plot(const struct arguments *arguments)
{
    char *formats = read_formats(option_value(arguments, "format"));
    if (!formats)
        return EXIT_BAD_INPUT;
    const enum exit_status status = publish(arguments, formats, draw_and_tabulate);
    free(formats);
    return status;
}

static bool draw_and_report(struct charts *charts, const struct tables *tables,
                            const struct sources *sources, const char *out)
{
    const enum drawing drawing =
        draw_charts(charts, out ? out : sources->studies[0]->results->folder, false);
    if (drawing == DRAWING_LACKS_GNUPLOT)
        complain("gnuplot is not installed, so the report has no charts. " HOW_TO_GET_GNUPLOT);
    return publish_report(charts, tables, sources, out) && drawing != DRAWING_FAILED;
}

static enum exit_status run_report(const struct arguments *arguments)
{
    return publish(arguments, "svg", draw_and_report);
}

#define CONFIG_OPTION                                                                              \
    {                                                                                              \
        "config", "FILE", "take [plot], [figure] and [table] from this file", false                \
    }
#define STYLE_OPTION                                                                               \
    {                                                                                              \
        "style", "STYLE,...", "paper, paper-wide, slides, grey, or your own style file", false     \
    }

const struct command plot_command = {
    .name = "plot",
    .operands = "[LABEL=]DIR...",
    .summary = "Draw the charts and tables of one or more results folders",
    .details = "Writes a gnuplot script and images for each chart into DIR/plots. Several folders "
               "are overlaid, and their charts go to ./" OVERLAY_FOLDER
               ". PERFLAB_STYLE sets the default for --style.",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .options =
        (const struct command_option[]){
            CONFIG_OPTION,
            {"out", "DIR", "write the charts here", false},
            STYLE_OPTION,
            {"format", "FORMAT,...", "pdf, svg, png or tex (default: pdf,svg,png)", false},
            {0},
        },
    .run = run_plot,
};

const struct command report_command = {
    .name = "report",
    .operands = "[LABEL=]DIR...",
    .summary = "Write an HTML report with verdicts, charts and tables",
    .details = "Writes DIR/report.html. Several folders are overlaid, and their report goes to "
               "./" OVERLAY_FOLDER "/report.html.",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .options =
        (const struct command_option[]){
            CONFIG_OPTION,
            {"out", "DIR", "write report.html here", false},
            STYLE_OPTION,
            {0},
        },
    .run = run_report,
};
