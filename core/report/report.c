#include "report/report.h"

#include "present/explanation.h"
#include "present/formatter.h"
#include "present/present.h"
#include "present/remarks.h"
#include "present/suite.h"
#include "report/html.h"
#include "report/machine_section.h"
#include "util/arena.h"

#include <stdlib.h>

extern const unsigned char report_css[], report_js[];

struct report {
    FILE *to;
    const struct sources *sources;
    const struct charts *charts;
    struct tally experiments;
    struct tally notes;
    struct arena arena;
};

static void write_head(FILE *to, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          to);
    html_element(to, "title", title);
    fprintf(to, "<style>\n%s</style>\n</head>\n<body>\n", report_css);
}

/* What `remarks` says of each folder, with its label if there are several. */
static struct strings gather(struct report *report, struct strings (*remarks)(const struct study *))
{
    struct strings all = {0};
    for (size_t i = 0; i < report->sources->count; i++) {
        const struct study *study = report->sources->studies[i];
        struct strings own = remarks(study);
        for (size_t j = 0; j < own.count; j++)
            strings_add(&all, report->sources->count == 1
                                  ? own.items[j]
                                  : arena_format(&report->arena, "%s: %s", study->results->label,
                                                 own.items[j]));
        strings_free(&own);
    }
    return all;
}

static struct strings alerts_of(const struct study *study)
{
    struct strings alerts = run_remarks(study);
    size_t failed = 0;
    for (size_t i = 0; i < study->outcome_count; i++)
        failed += status_failed(study->outcomes[i].record->status);
    if (failed)
        strings_format(
            &alerts,
            "%zu of %zu cases failed; they are listed under Notes, and are in no table or chart.",
            failed, study->outcome_count);
    return alerts;
}

static void write_contents(const struct report *report)
{
    FILE *to = report->to;
    fputs("<nav>\n", to);
    for (size_t i = 0; i < report->experiments.names.count; i++) {
        fprintf(to, "<a href=\"#experiment-%zu\">", i + 1);
        html_text(to, report->experiments.names.items[i]);
        fputs("</a>\n", to);
    }
    fputs("<a href=\"#notes\">Notes</a>\n<a href=\"#machine\">Machine</a>\n"
          "<a href=\"#config\">Repeating the run</a>\n</nav>\n",
          to);
}

/* NULL: those about several experiments. */
static void write_charts(const struct report *report, const char *experiment, bool of_summary)
{
    bool any = false;
    for (size_t i = 0; i < report->charts->count; i++) {
        const struct chart *chart = &report->charts->items[i];
        if (!chart->svg || chart->is_summary != of_summary ||
            !text_equal(chart->experiment, experiment))
            continue;
        fputs(any ? "" : "<div class=\"charts\">\n", report->to);
        html_svg(report->to, chart->svg, chart->title);
        any = true;
    }
    fputs(any ? "</div>\n" : "", report->to);
}

static struct strings chart_remarks(const struct charts *charts)
{
    struct strings remarks = {0};
    for (size_t i = 0; i < charts->count && !remarks.count; i++)
        if (!charts->items[i].svg)
            strings_add(&remarks,
                        "The charts are missing because gnuplot could not draw them here. "
                        "Where it is installed, `perflab report` on the results folder "
                        "adds them.");
    for (size_t i = 0; i < charts->remarks.count; i++)
        strings_add(&remarks, charts->remarks.items[i]);
    return remarks;
}

static void write_label(const struct report *report, const struct study *study)
{
    if (report->sources->count > 1)
        html_element(report->to, "h3", study->results->label);
}

static void write_summaries(const struct report *report)
{
    bool headed = false;
    for (size_t i = 0; i < report->sources->count; i++) {
        const struct strings sentences = suite_sentences(report->sources->studies[i]);
        if (!sentences.count)
            continue;
        fputs(headed ? "" : "<h2 id=\"summary\">Summary</h2>\n", report->to);
        headed = true;
        write_label(report, report->sources->studies[i]);
        html_list(report->to, NULL, "verdict", sentences);
    }
}

static void write_explanation(FILE *to, const struct outcome *outcome)
{
    struct explanation explanation = explanation_of(outcome);
    fputs("<details>\n", to);
    html_element(to, "summary", explanation.heading);
    html_list(to, NULL, "notes", explanation.remarks);
    html_grid(to, &explanation.lines);
    html_list(to, NULL, "aside", explanation.culprits);
    html_grid(to, &explanation.kernels);
    html_list(to, NULL, "aside", explanation.kernel_names);
    html_grid(to, &explanation.counters);
    fputs("</details>\n", to);
    explanation.remarks = explanation.culprits = explanation.kernel_names = (struct strings){0};
    explanation_free(&explanation);
}

static void write_explanations(FILE *to, const struct study_part *part)
{
    const struct outcome_list cases = explained_cases(part);
    bool any = false, has_kernels = false;
    for (size_t i = 0; i < cases.count; i++) {
        if (!outcome_kernels(cases.items[i])->is_known && !outcome_is_profiled(cases.items[i]))
            continue;
        fputs(any ? "" : "<h3>Where the time goes</h3>\n", to);
        any = true;
        has_kernels |= cases.items[i]->record->gpu;
        write_explanation(to, cases.items[i]);
    }
    if (has_kernels)
        fprintf(to, "<p class=\"aside\">%s</p>\n", kernels_legend);
    free(cases.items);
}

static void write_table(struct report *report, const struct study_part *part)
{
    struct sheet sheet = sheet_of(part, &report->notes, 0);
    fputs("<p class=\"aside\">", report->to);
    html_text(report->to, sheet.setting);
    fputs("</p>\n", report->to);
    html_sheet(report->to, &sheet);
    html_list(report->to, "Tuning", "notes", tuning_remarks(part));
    write_explanations(report->to, part);
    sheet_free(&sheet);
}

static void write_experiment(struct report *report, size_t index)
{
    const char *name = report->experiments.names.items[index];
    bool headed = false;
    for (size_t i = 0; i < report->sources->count; i++) {
        const struct study *study = report->sources->studies[i];
        const struct study_part *part = study_part(study, name);
        if (!part)
            continue;
        if (!headed) {
            fprintf(report->to, "<section id=\"experiment-%zu\">\n", index + 1);
            html_element(report->to, "h2",
                         arena_adopt(&report->arena, experiment_heading(part->experiment)));
        }
        headed = true;
        write_label(report, study);
        html_list(report->to, NULL, "verdict", verdict_sentences(study, part->experiment));
    }
    write_charts(report, name, false);
    for (size_t i = 0; i < report->sources->count; i++) {
        const struct study_part *part = study_part(report->sources->studies[i], name);
        if (part) {
            write_label(report, report->sources->studies[i]);
            write_table(report, part);
        }
    }
    fputs("</section>\n", report->to);
}

static void write_notes(struct report *report)
{
    FILE *to = report->to;
    const struct strings failed = gather(report, failure_remarks),
                         skipped = gather(report, skip_remarks);
    const struct strings warnings = explain_notes(&report->notes);
    fputs("<section id=\"notes\">\n<h2>Notes</h2>\n", to);
    if (failed.count + skipped.count + warnings.count == 0)
        fputs("<p>No case failed, was skipped or drew a warning.</p>\n", to);
    html_list(to, "Failed", "alert", failed);
    html_list(to, "Warnings", "notes", warnings);
    html_list(to, "Skipped", "notes", skipped);
    fputs("</section>\n", to);
}

static void write_provenance(const struct report *report)
{
    FILE *to = report->to;
    const struct sources *sources = report->sources;
    fputs("<section id=\"machine\">\n<h2>Machine</h2>\n", to);
    for (size_t i = 0; i < sources->count; i++) {
        write_label(report, sources->studies[i]);
        write_machines(to, sources->studies[i]->results);
    }
    fputs(
        "</section>\n<section id=\"config\">\n<h2>Repeating the run</h2>\n"
        "<p>Save this as <code>config.ini</code>, then <code>perflab run config.ini</code>.</p>\n",
        to);
    for (size_t i = 0; i < sources->count; i++) {
        write_label(report, sources->studies[i]);
        html_element(to, "pre", sources->studies[i]->results->config);
    }
    fputs("</section>\n", to);
}

void write_report(FILE *to, const struct sources *sources, const struct charts *charts,
                  const struct tables *tables)
{
    struct report report = {.to = to, .sources = sources, .charts = charts};
    list_experiments(sources, &report.experiments);
    const struct results *first = sources->studies[0]->results;
    const char *title = *first->outline->title ? first->outline->title : first->label;
    write_head(to, title);
    html_element(to, "h1", title);
    html_list(to, NULL, "aside", gather(&report, machine_remarks));
    write_contents(&report);
    html_list(to, NULL, "alert", gather(&report, alerts_of));
    html_list(to, NULL, "aside", chart_remarks(charts));
    write_summaries(&report);
    write_charts(&report, NULL, true);
    write_charts(&report, NULL, false);
    for (size_t i = 0; i < tables->count; i++) {
        html_element(to, "p", tables->items[i].caption);
        html_grid(to, &tables->items[i].grid);
    }
    for (size_t i = 0; i < report.experiments.names.count; i++)
        write_experiment(&report, i);
    write_notes(&report);
    write_provenance(&report);
    fprintf(to, "<script>\n%s</script>\n</body>\n</html>\n", report_js);
    tally_free(&report.experiments);
    tally_free(&report.notes);
    arena_free(&report.arena);
}
