/* Parses a condition into a tree, by precedence climbing. */
#include "ini/expression_tree.h"

#include "ini/bounds.h"
#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS LETTERS DIGITS "_"

enum precedence {
    OF_CHOICE = 1,
    OF_OR,
    OF_AND,
    OF_NOT,
    OF_COMPARISON,
    OF_SUM,
    OF_PRODUCT,
    OF_SIGN,
    OF_POWER
};

/* A spelling comes before any that it starts with. */
static const struct infix {
    const char *spelling;
    enum operation operation;
    enum precedence precedence;
} infixes[] = {
    {"or", OP_OR, OF_OR},
    {"||", OP_OR, OF_OR},
    {"and", OP_AND, OF_AND},
    {"&&", OP_AND, OF_AND},
    {"==", OP_EQUAL, OF_COMPARISON},
    {"!=", OP_UNEQUAL, OF_COMPARISON},
    {"<=", OP_AT_MOST, OF_COMPARISON},
    {">=", OP_AT_LEAST, OF_COMPARISON},
    {"<", OP_LESS, OF_COMPARISON},
    {">", OP_GREATER, OF_COMPARISON},
    {"+", OP_ADD, OF_SUM},
    {"-", OP_SUBTRACT, OF_SUM},
    {"**", OP_POWER, OF_POWER},
    {"^", OP_POWER, OF_POWER},
    {"*", OP_MULTIPLY, OF_PRODUCT},
    {"//", OP_FLOOR_DIVIDE, OF_PRODUCT},
    {"/", OP_DIVIDE, OF_PRODUCT},
    {"%", OP_REMAINDER, OF_PRODUCT},
};

static const struct function {
    const char *name;
    enum operation operation;
    size_t fewest, most; /* arguments */
} functions[] = {
    {"ceildiv", OP_CEIL_DIVIDE, 2, 2}, {"roundup", OP_ROUND_UP, 2, 2}, {"min", OP_MIN, 2, SIZE_MAX},
    {"max", OP_MAX, 2, SIZE_MAX},      {"log2", OP_LOG2, 1, 1},        {"sqrt", OP_SQRT, 1, 1},
};

static const struct function *function_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcasecmp(functions[i].name, name) == 0)
            return &functions[i];
    return NULL;
}

bool is_expression_function(const char *name)
{
    return function_named(name);
}

struct parser {
    struct expression *expression;
    const char *at;
    int depth;
    char *error; /* the first; once it is set, every rule returns at once */
};

static void fail(struct parser *parser, char *error)
{
    if (parser->error)
        free(error);
    else
        parser->error = error;
    parser->at = "";
}

static void expected(struct parser *parser, const char *what)
{
    const char *at = skip_blanks(parser->at);
    if (*at == '=')
        fail(parser, format_text("compare with ==, !=, <= or >=, not as in '%.40s'", at));
    else if (*at)
        fail(parser, format_text("expected %s at '%.40s'", what, at));
    else
        fail(parser, format_text("expected %s at the end", what));
}

static bool accept(struct parser *parser, const char *spelling)
{
    const char *at = skip_blanks(parser->at);
    const size_t length = strlen(spelling);
    if (strncasecmp(at, spelling, length) != 0 ||
        (is_one_of(*spelling, LETTERS) && is_one_of(at[length], NAME_CHARACTERS)))
        return false;
    parser->at = at + length;
    return true;
}

static size_t add_node(struct parser *parser, struct node node)
{
    struct expression *expression = parser->expression;
    if (expression->count == MAX_EXPRESSION_TERMS)
        fail(parser, format_text("has more terms than the limit of %d", MAX_EXPRESSION_TERMS));
    *APPEND(expression->nodes, expression->count) = node;
    return expression->count - 1;
}

static size_t parse_number(struct parser *parser)
{
    size_t length = strspn(parser->at, NAME_CHARACTERS ".");
    if (is_one_of(parser->at[length - 1], "eE") && is_one_of(parser->at[length], "+-"))
        length += 1 + strspn(parser->at + length + 1, NAME_CHARACTERS ".");
    char *text = trimmed_copy(parser->at, length);
    parser->at += length;
    struct node node = {.operation = OP_NUMBER, .is_real = strchr(text, '.')};
    const char *why = parse_real(text, &node.number);
    if (why)
        fail(parser, format_text("'%.40s' %s", text, why));
    free(text);
    return add_node(parser, node);
}

static size_t parse_string(struct parser *parser)
{
    const size_t length = quoted_length(parser->at);
    char *quoted = trimmed_copy(parser->at, length);
    if (!length)
        fail(parser, format_text("the string %.40s has no closing quote", parser->at));
    parser->at += length;
    const struct node node = {.operation = OP_TEXT, .text = unquoted_copy(quoted)};
    free(quoted);
    return add_node(parser, node);
}

static size_t parse_from(struct parser *parser, enum precedence lowest);

static size_t parse_nested(struct parser *parser, enum precedence lowest)
{
    if (++parser->depth > MAX_EXPRESSION_DEPTH)
        fail(parser, format_text("is nested deeper than the limit of %d", MAX_EXPRESSION_DEPTH));
    const size_t inner = parse_from(parser, lowest);
    parser->depth--;
    return inner;
}

static size_t parse_function(struct parser *parser, const char *name)
{
    const struct function *function = function_named(name);
    if (!function) {
        fail(parser,
             format_text(
                 "unknown function '%.40s'; there are ceildiv, roundup, min, max, log2 and sqrt",
                 name));
        return 0;
    }
    size_t left = parse_nested(parser, OF_CHOICE);
    size_t count = 1;
    for (; accept(parser, ","); count++) {
        const size_t right = parse_nested(parser, OF_CHOICE);
        left = add_node(
            parser, (struct node){.operation = function->operation, .left = left, .right = right});
    }
    if (!accept(parser, ")"))
        expected(parser, "an operator, a comma or )");
    if (count < function->fewest || count > function->most)
        fail(parser, format_text("%s takes %s%s", function->name,
                                 function->fewest == 1 ? "one argument" : "two arguments",
                                 function->most > function->fewest ? " or more" : ""));
    return count > 1 ? left
                     : add_node(parser, (struct node){.operation = function->operation,
                                                      .left = left,
                                                      .right = left});
}

static size_t length_of_prefix(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return strncasecmp(text, prefix, length) == 0 && is_one_of(text[length], LETTERS "_") ? length
                                                                                          : 0;
}

/* "tune." adds nothing to a name. The other prefixes say which of two is meant, and stay. */
static size_t parse_name(struct parser *parser)
{
    parser->at += length_of_prefix(parser->at, "tune.");
    size_t length = length_of_prefix(parser->at, "param.") +
                    length_of_prefix(parser->at, "buffer.") +
                    length_of_prefix(parser->at, "derived.");
    length += strspn(parser->at + length, NAME_CHARACTERS);
    char *name = trimmed_copy(parser->at, length);
    parser->at += length;
    make_lower_case(name);
    if (accept(parser, "(")) {
        const size_t call = parse_function(parser, name);
        free(name);
        return call;
    }
    if (strings_find(&parser->expression->names, name) < 0)
        strings_add(&parser->expression->names, name);
    return add_node(parser, (struct node){.operation = OP_NAME, .text = name});
}

static size_t parse_prefixed(struct parser *parser, enum operation operation,
                             enum precedence precedence)
{
    const size_t inner = parse_nested(parser, precedence);
    return add_node(parser, (struct node){.operation = operation, .left = inner, .right = inner});
}

static size_t parse_operand(struct parser *parser)
{
    if (accept(parser, "not") || accept(parser, "!"))
        return parse_prefixed(parser, OP_NOT, OF_NOT);
    if (accept(parser, "-"))
        return parse_prefixed(parser, OP_NEGATE, OF_SIGN);
    if (accept(parser, "(")) {
        const size_t inner = parse_nested(parser, OF_CHOICE);
        if (!accept(parser, ")"))
            expected(parser, "an operator or )");
        return inner;
    }
    parser->at = skip_blanks(parser->at);
    if (is_one_of(*parser->at, DIGITS "."))
        return parse_number(parser);
    if (is_one_of(*parser->at, "\"'"))
        return parse_string(parser);
    if (is_one_of(*parser->at, LETTERS "_"))
        return parse_name(parser);
    expected(parser, "a name, a number or a string");
    return 0;
}

static const struct infix *accept_infix(struct parser *parser, enum precedence lowest)
{
    const char *before = parser->at;
    for (size_t i = 0; i < COUNT_OF(infixes); i++) {
        if (!accept(parser, infixes[i].spelling))
            continue;
        if (infixes[i].precedence >= lowest)
            return &infixes[i];
        parser->at = before;
        break;
    }
    return NULL;
}

static size_t parse_choice(struct parser *parser, size_t condition)
{
    struct node node = {.operation = OP_CHOOSE, .condition = condition};
    node.left = parse_nested(parser, OF_CHOICE);
    if (!accept(parser, ":"))
        expected(parser, "an operator or :");
    node.right = parse_nested(parser, OF_CHOICE);
    return add_node(parser, node);
}

static size_t parse_from(struct parser *parser, enum precedence lowest)
{
    size_t left = parse_operand(parser);
    bool compared = false;
    for (const struct infix *infix; (infix = accept_infix(parser, lowest));) {
        if (compared && infix->precedence == OF_COMPARISON)
            fail(parser, copy_text("comparisons do not chain; write a < b and b < c"));
        compared = infix->precedence == OF_COMPARISON;
        const size_t right = infix->precedence == OF_POWER
                                 ? parse_nested(parser, OF_POWER)
                                 : parse_from(parser, infix->precedence + 1);
        left = add_node(parser,
                        (struct node){.operation = infix->operation, .left = left, .right = right});
    }
    return lowest == OF_CHOICE && accept(parser, "?") ? parse_choice(parser, left) : left;
}

struct expression *expression_parse(const struct entry *entry, struct diagnostics *diagnostics)
{
    struct expression *expression = allocate_zeroed(1, sizeof *expression);
    expression->entry =
        (struct entry){copy_text(entry->key), copy_text(entry->value), entry->place, false};
    struct parser parser = {.expression = expression, .at = entry->value};
    parse_from(&parser, OF_CHOICE);
    if (*skip_blanks(parser.at) && !text_equal(skip_blanks(parser.at), ","))
        expected(&parser, "an operator");
    if (!parser.error)
        return expression;
    diagnose(diagnostics, entry->place, entry->key, "%s", parser.error);
    free(parser.error);
    expression_free(expression);
    return NULL;
}

void expression_free(struct expression *expression)
{
    if (!expression)
        return;
    for (size_t i = 0; i < expression->count; i++)
        free(expression->nodes[i].text);
    free(expression->nodes);
    free(expression->entry.key);
    free(expression->entry.value);
    strings_free(&expression->names);
    free(expression);
}

const struct strings *expression_names(const struct expression *expression)
{
    return &expression->names;
}

const char *expression_lone_name(const struct expression *expression)
{
    const struct node *root = &expression->nodes[expression->count - 1];
    return root->operation == OP_NAME ? root->text : NULL;
}

const struct entry *expression_entry(const struct expression *expression)
{
    return &expression->entry;
}
