/* A table is pasted into a paper by itself, so its caption carries all that it needs. */
#include "present/escape.h"
#include "present/present.h"
#include "present/remarks.h"
#include "present/typeset_table.h"
#include "util/strbuf.h"

#include <stdlib.h>

static char *caption_of(const struct study_part *part, const struct sheet *sheet,
                        const struct strings *machines, const struct strings *notes)
{
    struct strbuf caption = {0};
    char *heading = experiment_heading(part->experiment);
    strbuf_format(&caption, "%s: %s. ", heading, sheet->setting);
    free(heading);
    for (size_t i = 0; i < machines->count; i++)
        strbuf_format(&caption, "%s. ", machines->items[i]);
    strbuf_add(&caption, sheet->legend);
    for (size_t i = 0; i < notes->count; i++)
        strbuf_format(&caption, " [%zu] %s.", i + 1, notes->items[i]);
    return strbuf_take(&caption);
}

static void write_experiment(FILE *to, const struct study_part *part,
                             const struct strings *machines, struct strings *labels)
{
    struct tally notes = {0};
    struct sheet sheet = sheet_of(part, &notes, 0);
    char *caption = caption_of(part, &sheet, machines, &notes.names);
    write_latex_table(to, &sheet.grid, caption, part->experiment->name, labels);
    free(caption);
    sheet_free(&sheet);
    tally_free(&notes);
}

static void write_comments(FILE *to, const char *lead, struct strings lines)
{
    for (size_t i = 0; i < lines.count; i++) {
        fprintf(to, "%% %s", lead);
        write_latex_text(to, lines.items[i]);
        putc('\n', to);
    }
    strings_free(&lines);
}

void export_latex(FILE *to, const struct study *study)
{
    fputs(LATEX_NEEDS, to);
    write_comments(to, "", run_remarks(study));
    write_comments(to, "Failed: ", failure_remarks(study));
    write_comments(to, "Skipped: ", skip_remarks(study));
    struct strings machines = machine_remarks(study), labels = {0};
    for (size_t i = 0; i < study->part_count; i++) {
        write_experiment(to, &study->parts[i], &machines, &labels);
        write_comments(to, "Tuning: ", tuning_remarks(&study->parts[i]));
    }
    strings_free(&labels);
    strings_free(&machines);
}
