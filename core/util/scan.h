/* Blanks, quotes and comma lists, spelt alike in every value and in every locale.
 * A returned `char *` is the caller's to free. */
#ifndef PERFLAB_UTIL_SCAN_H
#define PERFLAB_UTIL_SCAN_H

#include "util/text.h"

#define BLANKS " \t"
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* False for the NUL that ends a string, unlike strchr. */
bool is_one_of(char c, const char *set);
const char *skip_blanks(const char *text);
char *trimmed_copy(const char *text, size_t length);
void make_lower_case(char *text);

/* The position of `name`, or else of a name that differs only in letter case, or -1. */
long strings_find_any_case(const struct strings *names, const char *name);

/* The length, with both quotes, of the string that starts at `text`; 0 if none does.
 * Inside, a doubled quote stands for one, and a backslash is only a backslash. */
size_t quoted_length(const char *text);
bool is_quoted(const char *text);
/* What stands between the quotes if is_quoted(text), or else a copy. */
char *unquoted_copy(const char *text);
char *quoted_copy(const char *text);

/* The trimmed items between commas, their quotes kept. One comma may end the list.
 * With `brackets`, a comma inside ( ) does not divide. */
struct strings split_list(const char *text, bool brackets);

/* The item of a list of one, without its quotes or its comma; any other text as it is. */
char *single_item(const char *text);

/* Cuts `unwanted` characters off both ends, in place. */
char *trim(char *text, const char *unwanted);
void add_once(struct strings *names, const char *name);
bool has_any_case(const struct strings *names, const char *name);

#endif
