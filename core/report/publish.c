#include "report/publish.h"

#include "chart/layout/style.h"
#include "present/present.h"
#include "present/typeset_table.h"
#include "report/report.h"
#include "results/folder_files.h"
#include "util/arena.h"
#include "util/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A file that appears whole or not at all. */
struct draft {
    FILE *stream;
    char *text;
    size_t size;
};

static FILE *draft_open(struct draft *draft)
{
    *draft = (struct draft){0};
    return draft->stream = open_memstream(&draft->text, &draft->size);
}

static void announce(const char *what, const char *path)
{
    char *clean = clean_text(path);
    printf("%-8s %s\n", what, clean);
    free(clean);
}

static bool draft_save(struct draft *draft, const char *what, const char *folder, const char *name)
{
    char *path = format_text("%s/%s", folder, name);
    remove_abandoned_drafts(folder);
    const bool saved = draft->stream && fclose(draft->stream) == 0 && make_folders(folder) &&
                       replace_file(path, draft->text, draft->size);
    if (saved)
        announce(what, path);
    else
        complain("cannot write %s: %s", path, strerror(errno));
    free(path);
    free(draft->text);
    return saved;
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* NULL after a complaint. */
static char *plots_folder(const struct sources *sources, const char *out)
{
    char *folder = out ? format_text("%s", out)
                       : format_text("%s/" PLOTS_FOLDER, sources->studies[0]->results->folder);
    /* The results folder may be untrusted, and the link may lead anywhere. */
    if (out || !is_link(folder))
        return folder;
    complain("%s is a link; remove it, or name a folder with --out", folder);
    free(folder);
    return NULL;
}

static bool draw_into(struct charts *charts, const char *folder, const char *results)
{
    const enum drawing drawing = draw_charts(charts, folder, true);
    if (drawing == DRAWING_FAILED)
        return false;
    struct arena arena = {0};
    struct strings stems = {0};
    for (size_t i = 0; i < charts->count; i++)
        strings_add(&stems, charts->items[i].stem);
    announce(drawing == DRAWING_DONE ? "Charts:" : "Scripts:",
             arena_format(&arena, "%s/ (%s)", folder, arena_list(&arena, &stems, 8)));
    if (drawing == DRAWING_LACKS_GNUPLOT)
        complain("gnuplot is not installed, so no pictures were drawn. " HOW_TO_GET_GNUPLOT
                 ", and then run `perflab plot %s`",
                 results);
    strings_free(&stems);
    arena_free(&arena);
    return true;
}

bool publish_charts(struct charts *charts, const struct sources *sources, const char *out)
{
    const char *results = sources->studies[0]->results->folder;
    for (size_t i = 0; i < charts->remarks.count; i++)
        complain("%s", charts->remarks.items[i]);
    if (charts->count == 0) {
        if (charts->remarks.count == 0)
            complain("there is nothing to draw: no case gave a result");
        return true;
    }
    char *folder = plots_folder(sources, out);
    const bool drawn = folder && draw_into(charts, folder, results);
    free(folder);
    return drawn;
}

bool publish_tables(const struct tables *tables, const struct sources *sources, const char *out)
{
    char *folder = tables->count ? plots_folder(sources, out) : NULL;
    bool saved = folder || !tables->count;
    struct strings labels = {0};
    for (size_t i = 0; saved && i < 2 * tables->count; i++) {
        const struct table *table = &tables->items[i / 2];
        char *name = format_text("%s.%s", table->stem, i % 2 ? "md" : "tex");
        struct draft draft;
        if (draft_open(&draft) && i % 2) {
            write_table_markdown(draft.stream, table);
        } else if (draft.stream) {
            fputs(LATEX_NEEDS, draft.stream);
            write_table_latex(draft.stream, table, &labels);
        }
        saved = draft_save(&draft, "Table:", folder, name);
        free(name);
    }
    strings_free(&labels);
    free(folder);
    return saved;
}

bool publish_report(const struct charts *charts, const struct tables *tables,
                    const struct sources *sources, const char *out)
{
    struct draft draft;
    if (draft_open(&draft))
        write_report(draft.stream, sources, charts, tables);
    return draft_save(&draft, "Report:", out ? out : sources->studies[0]->results->folder,
                      REPORT_FILE);
}

static bool publish_table(const struct study *study)
{
    struct draft draft;
    if (draft_open(&draft))
        export_csv(draft.stream, study);
    return draft_save(&draft, "Table:", study->results->folder, TABLE_FILE);
}

static bool publish_files(struct study *study)
{
    putchar('\n');
    bool fine = publish_table(study);
    fflush(stdout);

    struct strings styles = chosen_styles(NULL);
    const struct chart_request request = {{&study, 1}, NULL, &styles, USUAL_FORMATS};
    struct charts charts = {0};
    fine &= charts_make(&charts, &request) && publish_charts(&charts, &request.sources, NULL);
    struct tables tables = {0};
    fine &= tables_make(&tables, &request.sources, NULL) &&
            publish_tables(&tables, &request.sources, NULL);
    fine &= publish_report(&charts, &tables, &request.sources, NULL);
    tables_free(&tables);
    charts_free(&charts);
    strings_free(&styles);
    return fine;
}

enum exit_status publish_folder(const char *folder, enum study_portion portion, bool with_files,
                                bool strict)
{
    struct results *results = results_read(folder, NULL);
    if (!results)
        return EXIT_CASE_FAILED;
    struct study *study = study_new(results);
    present_study(stdout, study, portion);
    bool fine = !with_files || publish_files(study);
    if (!with_files) {
        fflush(stdout);
        fprintf(stderr, "The results are in %s.\n", folder);
    }
    for (size_t i = 0; i < results->record_count; i++)
        fine &=
            !status_failed(results->records[i].status) && !(strict && results->records[i].suspect);
    for (size_t i = 0; i < results->run.host_count; i++)
        fine &= results->run.hosts[i]->failures.count == 0;
    study_free(study);
    results_free(results);
    return fine ? EXIT_FINE : EXIT_CASE_FAILED;
}
