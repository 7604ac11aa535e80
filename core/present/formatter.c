#include "present/formatter.h"

#include "present/remarks.h"
#include "present/suite.h"

#include <stdlib.h>
#include <string.h>

char *experiment_heading(const struct outline_experiment *experiment)
{
    if (!*experiment->title || text_equal(experiment->title, experiment->name))
        return format_text("%s", experiment->name);
    return format_text("%s (%s)", experiment->title, experiment->name);
}

void write_cell(FILE *to, const struct column *column, const char *text, const struct signs *signs)
{
    text += strspn(text, " ");
    const size_t length = strlen(text);
    const char *micro = strstr(text, " u");
    const bool own = column->kind == COLUMN_QUANTITY;
    if (own && micro)
        fprintf(to, "%.*s %s%s", (int)(micro - text), text, signs->micro, micro + 2);
    else if (own && length && text[length - 1] == 'x')
        fprintf(to, "%.*s%s", (int)length - 1, text, signs->times);
    else
        signs->write_text(to, text);
}

void write_heading(FILE *to, const char *text, const struct signs *signs)
{
    if (text_equal(text, "+-"))
        fputs(signs->plus_minus, to);
    else
        signs->write_text(to, text);
}

static void write_list(FILE *to, const struct formatter *formatter, const char *heading,
                       struct strings items)
{
    if (items.count)
        formatter->list(to, heading, &items);
    strings_free(&items);
}

static void write_experiment(FILE *to, const struct formatter *formatter,
                             const struct study_part *part, struct tally *notes, bool is_shown)
{
    struct sheet sheet = sheet_of(part, notes, formatter->width);
    char *heading = experiment_heading(part->experiment);
    if (is_shown)
        formatter->experiment(to, heading, &sheet);
    free(heading);
    sheet_free(&sheet);
}

/* The first table numbers its notes, whether it is shown or not. */
static void write_opening(FILE *to, const struct study *study, const struct formatter *formatter,
                          struct tally *notes)
{
    const bool is_shown = formatter->portion != STUDY_REST;
    struct strings machines = machine_remarks(study);
    if (is_shown)
        formatter->title(to, study->results->outline->title, &machines);
    strings_free(&machines);
    if (is_shown)
        write_list(to, formatter, "Summary", suite_sentences(study));
    if (study->part_count)
        write_experiment(to, formatter, &study->parts[0], notes, is_shown);
}

static void write_rest(FILE *to, const struct study *study, const struct formatter *formatter,
                       struct tally *notes)
{
    for (size_t i = 0; i < study->part_count; i++) {
        const struct study_part *part = &study->parts[i];
        if (i > 0)
            write_experiment(to, formatter, part, notes, true);
        write_list(to, formatter, "Tuning", tuning_remarks(part));
        write_list(to, formatter, "Verdict", verdict_sentences(study, part->experiment));
    }
    write_list(to, formatter, "Notes", explain_notes(notes));
    write_list(to, formatter, "Skipped", skip_remarks(study));
    write_list(to, formatter, "Failed", failure_remarks(study));
    write_list(to, formatter, "Incomplete", run_remarks(study));
}

void format_study(FILE *to, const struct study *study, const struct formatter *formatter)
{
    struct tally notes = {0};
    write_opening(to, study, formatter, &notes);
    if (formatter->portion != STUDY_OPENING)
        write_rest(to, study, formatter, &notes);
    tally_free(&notes);
}

void write_legend(FILE *to, const char *legend, const struct signs *signs)
{
    const char *sign = strstr(legend, "; +- ");
    if (!sign) {
        signs->write_text(to, legend);
        return;
    }
    char *before = format_text("%.*s", (int)(sign - legend), legend);
    signs->write_text(to, before);
    free(before);
    fprintf(to, "; %s ", signs->plus_minus);
    signs->write_text(to, sign + strlen("; +- "));
}
