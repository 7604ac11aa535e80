/* The keys whose values are statements in the user's language, and so are kept as they were typed.
 */
#ifndef PERFLAB_INI_STATEMENT_TEXT_H
#define PERFLAB_INI_STATEMENT_TEXT_H

#include "ini/lines.h"

/* In the order in which they run. The last two are a workload's. */
enum statement_key {
    KEY_SETUP,
    KEY_STAGE,
    KEY_RUN,
    KEY_COLLECT,
    KEY_TEARDOWN,
    KEY_INIT,
    KEY_VERIFY,
    STATEMENT_KEY_COUNT
};

extern const char *const statement_keys[STATEMENT_KEY_COUNT];

/* Of the first `length` bytes, in any case and without blanks around them. -1 if it is none. */
int statement_key_named(const char *key, size_t length);

/* Takes the lines that continue a key, which is indented by `indent`. `first` is the rest of the
 * key's own line, and starts at `column`. Line N of the value is line N after the key's, so that a
 * compiler can count them. The caller frees it. */
char *statement_read(struct line_reader *reader, const char *first, size_t indent, size_t column);
/* `key = value`, in lines that read back as that value. The caller frees it. */
char *statement_lines(const char *key, const char *value);

#endif
