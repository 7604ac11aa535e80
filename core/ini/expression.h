/* The language of `where`, and of the sizes and arguments in kernel files. */
#ifndef PERFLAB_INI_EXPRESSION_H
#define PERFLAB_INI_EXPRESSION_H

#include "ini/outline.h"

struct expression;

/* Text if `text` is not NULL, else a number. */
struct operand {
    double number;
    const char *text;
    bool is_real;           /* C would take it for floating-point, even if it is whole */
    bool may_have_fraction; /* it comes of /, log2 or sqrt, even if it happens to be whole */
};

/* Gives a name's value, or false if this case has none. */
typedef bool (*name_lookup)(const void *context, const char *name, struct operand *value);

/* NULL if it added to `diagnostics`. */
struct expression *expression_parse(const struct entry *entry, struct diagnostics *diagnostics);
void expression_free(struct expression *expression);

/* The names that it reads. */
const struct strings *expression_names(const struct expression *expression);

/* The name, if it is nothing but one; else NULL. */
const char *expression_lone_name(const struct expression *expression);
/* What it was parsed from. */
const struct entry *expression_entry(const struct expression *expression);
bool is_expression_function(const char *name);
/* `inf`, which is infinity unless a lookup has a value for it. */
bool is_infinity_name(const char *name);

/* What a name can hold. */
struct name_type {
    bool number;
    bool any_text;
    const struct strings *choices; /* or NULL */
};

/* Diagnoses names not among `known`, and comparisons that could never hold, such as one with a
 * misspelt choice. `types` has an element for each of `known`. */
void expression_check(const struct expression *expression, const struct strings *known,
                      const struct name_type *types, struct diagnostics *diagnostics);

/* A condition on a name that the case does not have rules nothing out. */
bool expression_allows(const struct expression *expression, name_lookup lookup,
                       const void *context);
/* False if that takes a name without a value, or arithmetic on a word. */
bool expression_value(const struct expression *expression, name_lookup lookup, const void *context,
                      struct operand *value);

#endif
