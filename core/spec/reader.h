/* What the files that read a workload spec share. All that they make lies in the workload spec's
 * arena. */
#ifndef PERFLAB_SPEC_READER_H
#define PERFLAB_SPEC_READER_H

#include "spec/workload_spec.h"
#include "util/scan.h"

#define NAME_CHARACTERS LETTERS DIGITS "_"

struct reader {
    struct workload_spec *spec;
    const struct entry *entry; /* the line in hand */
    struct diagnostics *diagnostics;
};

/* Adds a diagnostic on that line, and gives false. */
#define MISREAD(reader, ...)                                                                       \
    (diagnose((reader)->diagnostics, (reader)->entry->place, (reader)->entry->key, __VA_ARGS__),   \
     false)

/* Like APPEND, for an array in the arena. */
#define ADD_TO(reader, items, count) ARENA_APPEND(&(reader)->spec->arena, items, count)

/* Trimmed. */
char *keep_text(const struct reader *reader, const char *text, size_t length);
/* The items between commas that no bracket of `openers`, such as "([", holds. */
struct strings read_items(const struct reader *reader, const char *text, const char *openers);
/* The items of a plain list, without their quotes. */
struct strings read_list(const struct reader *reader, const char *text);
/* The words between blanks. Quotes hold one together, and go. */
struct strings read_words(const struct reader *reader, const char *text);
/* The bracket that closes the one at `opening`; NULL if none does. */
const char *closing_bracket(const char *opening);

/* Each gives NULL if it added a diagnostic. */
const struct expression *read_expression(const struct reader *reader, const char *text);
const struct expression *read_lone_name(const struct reader *reader, const char *text,
                                        const char *what);

/* Whether reading the line in hand has added a diagnostic since `raised`. If so, the names that it
 * declares are noted, so that their uses are not blamed too. */
bool was_misread(const struct reader *reader, size_t raised);

bool is_identifier(const char *text);
/* What follows "`kind`." in the key in hand; NULL if that is not its start. */
const char *name_in_key(const struct reader *reader, const char *kind);
/* Whether a name may be declared. */
bool check_name(const struct reader *reader, const char *name);
void read_named_value(const struct reader *reader, const char *name, struct value_spec *value);
void read_let(const struct reader *reader, const char *name, struct definitions *lets);

void read_buffer(const struct reader *reader, struct buffer_spec *buffer, bool is_scratch);
void read_tolerance(const struct reader *reader, struct tolerance *tolerance);
void read_step(const struct reader *reader, struct step *step);

bool is_variant_key(const char *key);
void add_variant_keys(struct strings *names);
/* Suggests the nearest of `keys`, of which those that take a name end in a dot. */
void refuse_key(const struct reader *reader, const struct strings *keys);
void read_workload(struct reader *reader, const struct section *section);
void read_variant_section(struct reader *reader, const struct section *section,
                          const struct section *defaults, struct variant_spec *variant);
void read_host_code(struct reader *reader, const struct section *section);
void settle_language(struct reader *reader, struct variant_spec *variant);
/* Once its keys are read. It also settles the language. */
void check_variant(struct reader *reader, struct variant_spec *variant);
/* Once the variants are read. */
void read_reference(struct reader *reader);

/* These three are for a workload with a `problem`. */
void check_kernelbench_keys(struct reader *reader);
/* Before check_variant: a .py file with no `run` is a solution. */
void settle_kernelbench_variant(const struct reader *reader, struct variant_spec *variant);
/* Once the variants are read. It also adds the reference, and the code that makes the inputs. */
void add_kernelbench_variants(const struct reader *reader);

void refuse_clashing_names(struct reader *reader, const struct variant_spec *variant);

#endif
