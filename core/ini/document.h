/* An experiment file as sections of keys and values, before any of them has a meaning. */
#ifndef PERFLAB_INI_DOCUMENT_H
#define PERFLAB_INI_DOCUMENT_H

#include "ini/outline.h"

struct document {
    struct place place;
    struct section run; /* empty if the file has none */
    struct section *experiments;
    size_t experiment_count;
    struct section *plots, *figures, *tables;
    size_t plot_count, figure_count, table_count;
    struct section *workloads, *variants;
    size_t workload_count, variant_count;
    struct strings sources; /* what the places point into */
};

/* A file's bytes, to be freed; NULL if it added to `diagnostics`. */
char *document_load(const char *path, size_t *size, struct diagnostics *diagnostics);

/* Holds what could be read, so that later stages can add their errors. NULL if nothing could. */
struct document *document_parse(const char *bytes, size_t size, const char *path,
                                struct diagnostics *diagnostics);
void document_free(struct document *document);

/* Text that parses to the same document. The caller frees it. */
char *document_text(const struct document *document);
/* The same of its [workload] and [variant] sections alone, with which that text begins. */
char *document_code_text(const struct document *document);

/* A place with no line, such as an option, which lasts as long as the document. */
struct place document_place(struct document *document, const char *source);

/* Ignores letter case. NULL if there is none. */
struct section *document_experiment(const struct document *document, const char *name);
void diagnose_unknown_experiment(const struct document *document, const char *typed,
                                 struct place place, const char *key,
                                 struct diagnostics *diagnostics);

/* The last entry with this key, or NULL. */
struct entry *section_find(const struct section *section, const char *key);
/* Adds `key = value` as someone typed it, and normalises it. */
void section_add(struct section *section, const char *key, const char *value, struct place place);
void section_add_copy(struct section *section, const struct entry *entry);
/* Replaces a value, or adds the key. `value` is as one would type it. */
void section_set(struct section *section, const char *key, const char *value);
void section_remove(struct section *section, const char *key);
void section_free(struct section *section);

#endif
