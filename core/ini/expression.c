/* Checks and evaluates expressions. Logic has three values, so that a name that a case lacks
 * makes a condition unknown and not false. */
#include "ini/expression_tree.h"

#include "util/quantity.h"
#include "util/scan.h"

#include <math.h>
#include <string.h>

struct result {
    bool known;
    struct operand value;
};

static const struct result unknown = {0};

static struct result number(double value)
{
    return (struct result){true, {.number = value}};
}

/* `threads = all` and `best` exceed every count, so that a plan is the same on every machine. */
static double as_number(struct operand operand)
{
    if (!operand.text)
        return operand.number;
    double value = NAN;
    return text_equal(operand.text, "all") || text_equal(operand.text, "best") ? INFINITY
           : parse_real(operand.text, &value)                                  ? NAN
                                                                               : value;
}

static bool is_false(struct result result)
{
    return result.known && as_number(result.value) == 0;
}

static bool is_true(struct result result)
{
    return result.known && !is_false(result);
}

static bool compare(enum operation operation, struct operand left, struct operand right)
{
    if (left.text && right.text && (operation == OP_EQUAL || operation == OP_UNEQUAL))
        return (strcasecmp(left.text, right.text) == 0) == (operation == OP_EQUAL);
    const double a = as_number(left), b = as_number(right);
    switch (operation) {
    case OP_EQUAL:
        return a == b;
    case OP_UNEQUAL:
        return a != b;
    case OP_LESS:
        return a < b;
    case OP_AT_MOST:
        return a <= b;
    case OP_GREATER:
        return a > b;
    default:
        return a >= b;
    }
}

static double arithmetic(enum operation operation, double a, double b)
{
    switch (operation) {
    case OP_NEGATE:
        return -a;
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_REMAINDER:
        return fmod(a, b);
    case OP_FLOOR_DIVIDE:
        return floor(a / b);
    case OP_CEIL_DIVIDE:
        return ceil(a / b);
    case OP_ROUND_UP:
        return ceil(a / b) * b;
    case OP_LOG2:
        return log2(a);
    case OP_SQRT:
        return sqrt(a);
    case OP_MIN:
        return a < b || isnan(a) ? a : b;
    case OP_MAX:
        return a > b || isnan(a) ? a : b;
    default:
        return pow(a, b);
    }
}

static struct result calculate(enum operation operation, struct operand left, struct operand right)
{
    const double a = as_number(left), b = as_number(right);
    if ((left.text && !isfinite(a)) || (right.text && !isfinite(b)))
        return unknown;
    struct result result = number(arithmetic(operation, a, b));
    const bool rounds = operation >= OP_FLOOR_DIVIDE && operation <= OP_ROUND_UP;
    result.value.is_real = (left.is_real || right.is_real) && !rounds;
    result.value.may_have_fraction =
        operation == OP_DIVIDE || operation == OP_LOG2 || operation == OP_SQRT ||
        ((left.may_have_fraction || right.may_have_fraction) && !rounds);
    return result;
}

bool is_infinity_name(const char *name)
{
    return text_equal(name, "inf");
}

struct evaluation {
    const struct node *nodes;
    name_lookup lookup;
    const void *context;
};

static struct result evaluate(const struct evaluation *evaluation, size_t index)
{
    const struct node *node = &evaluation->nodes[index];
    const enum operation operation = node->operation;
    if (is_leaf(operation)) {
        struct result leaf = {
            true, {node->number, operation == OP_TEXT ? node->text : NULL, node->is_real, false}};
        if (operation == OP_NAME)
            leaf.known = evaluation->lookup(evaluation->context, node->text, &leaf.value);
        return !leaf.known && is_infinity_name(node->text) ? number(INFINITY) : leaf;
    }
    if (operation == OP_CHOOSE) {
        const struct result condition = evaluate(evaluation, node->condition);
        if (condition.known)
            return evaluate(evaluation, is_true(condition) ? node->left : node->right);
        /* So that the names in both are looked up. */
        evaluate(evaluation, node->left);
        evaluate(evaluation, node->right);
        return unknown;
    }
    const struct result left = evaluate(evaluation, node->left);
    const struct result right =
        node->right == node->left ? left : evaluate(evaluation, node->right);
    if (operation == OP_OR && (is_true(left) || is_true(right)))
        return number(1);
    if (operation == OP_AND && (is_false(left) || is_false(right)))
        return number(0);
    if (!left.known || !right.known)
        return unknown;
    if (operation == OP_OR || operation == OP_AND)
        return number(operation == OP_AND);
    if (operation == OP_NOT)
        return number(is_false(left));
    return is_comparison(operation) ? number(compare(operation, left.value, right.value))
                                    : calculate(operation, left.value, right.value);
}

bool expression_allows(const struct expression *expression, name_lookup lookup, const void *context)
{
    const struct evaluation evaluation = {expression->nodes, lookup, context};
    return !is_false(evaluate(&evaluation, expression->count - 1));
}

bool expression_value(const struct expression *expression, name_lookup lookup, const void *context,
                      struct operand *value)
{
    const struct evaluation evaluation = {expression->nodes, lookup, context};
    const struct result result = evaluate(&evaluation, expression->count - 1);
    *value = result.value;
    return result.known;
}

struct checker {
    const struct expression *expression;
    const struct strings *known;
    const struct name_type *types;
    struct diagnostics *diagnostics;
};

static struct name_type type_of(const struct checker *checker, const struct node *node)
{
    if (node->operation == OP_NAME && strings_find(checker->known, node->text) >= 0)
        return checker->types[strings_find(checker->known, node->text)];
    return (struct name_type){.number = node->operation != OP_TEXT,
                              .any_text = node->operation == OP_TEXT};
}

static void need_number(const struct checker *checker, const struct node *node)
{
    if (!type_of(checker, node).number)
        diagnose(
            checker->diagnostics, checker->expression->entry.place, checker->expression->entry.key,
            "'%.80s' is text, so it can only be compared with other text, by == or !=", node->text);
}

/* Whether `one` can ever equal `other`, as far as `one` is to blame. */
static void check_equality(const struct checker *checker, const struct node *one,
                           const struct node *other)
{
    const struct name_type type = type_of(checker, other);
    if (!type.any_text && !type.choices)
        need_number(checker, one);
    else if (one->operation == OP_TEXT && type.choices &&
             strings_find_any_case(type.choices, one->text) < 0)
        diagnose_unknown(checker->diagnostics, checker->expression->entry.place,
                         checker->expression->entry.key, other->text, one->text, type.choices);
}

static bool is_unquoted_choice(const struct checker *checker, const char *name)
{
    bool found = text_equal(name, "cpu") || text_equal(name, "gpu");
    for (size_t i = 0; !found && i < checker->known->count; i++)
        found = checker->types[i].choices &&
                strings_find_any_case(checker->types[i].choices, name) >= 0;
    return found;
}

static bool check_names(const struct checker *checker)
{
    const struct expression *expression = checker->expression;
    bool all_known = true;
    for (size_t i = 0; i < expression->names.count; i++) {
        const char *name = expression->names.items[i];
        if (strings_find(checker->known, name) >= 0 || is_infinity_name(name))
            continue;
        if (is_unquoted_choice(checker, name)) {
            diagnose(checker->diagnostics, expression->entry.place, expression->entry.key,
                     "unknown name '%s'; text needs quotes, as in variant == \"cpu/naive\"", name);
            return false;
        }
        diagnose_unknown(checker->diagnostics, expression->entry.place, expression->entry.key,
                         "name", name, checker->known);
        all_known = false;
    }
    return all_known;
}

void expression_check(const struct expression *expression, const struct strings *known,
                      const struct name_type *types, struct diagnostics *diagnostics)
{
    const struct checker checker = {expression, known, types, diagnostics};
    if (!check_names(&checker))
        return;
    for (size_t i = 0; i < expression->count; i++) {
        const struct node *node = &expression->nodes[i];
        const struct node *left = &expression->nodes[node->left];
        const struct node *right = &expression->nodes[node->right];
        if (node->operation == OP_EQUAL || node->operation == OP_UNEQUAL) {
            check_equality(&checker, left, right);
            check_equality(&checker, right, left);
        } else if (!is_leaf(node->operation)) {
            need_number(&checker, left);
            need_number(&checker, right);
        }
        if (node->operation == OP_CHOOSE)
            need_number(&checker, &expression->nodes[node->condition]);
    }
    need_number(&checker, &expression->nodes[expression->count - 1]);
}
