/* The files of a results folder. */
#ifndef PERFLAB_RESULTS_FOLDER_FILES_H
#define PERFLAB_RESULTS_FOLDER_FILES_H

#include <stdbool.h>
#include <stddef.h>

#define RUN_FILE "run.json"
#define CASES_FILE "cases.jsonl"
#define CONFIG_FILE "config.ini"
#define WINNERS_FILE "winners.ini"
#define TABLE_FILE "results.csv"
#define REPORT_FILE "report.html"
#define PLOTS_FOLDER "plots"

struct folder_file {
    const char *name; /* NULL ends the table */
    bool is_derived;  /* it can be made again from the others */
};

/* All that perflab may write into a folder, and so all that it must not overwrite. */
extern const struct folder_file folder_files[];

/* The text of one of them, to be freed; NULL, with the cause in errno, unless it is a plain file
 * that can be read. `size` may be NULL. */
char *folder_read(const char *folder, const char *name, size_t *size);
/* Readers see all of the text or none. Complains and returns false if it cannot be written. */
bool folder_write(const char *folder, const char *name, const char *text);

#endif
