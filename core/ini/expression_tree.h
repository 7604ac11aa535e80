/* An expression as its parser leaves it for checking and evaluation. */
#ifndef PERFLAB_INI_EXPRESSION_TREE_H
#define PERFLAB_INI_EXPRESSION_TREE_H

#include "ini/expression.h"

enum operation {
    OP_NUMBER,
    OP_TEXT,
    OP_NAME,
    OP_NOT,
    OP_NEGATE,
    OP_OR,
    OP_AND,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_POWER,
    OP_LOG2,
    OP_SQRT,
    OP_FLOOR_DIVIDE,
    OP_CEIL_DIVIDE,
    OP_ROUND_UP,
    OP_MIN,
    OP_MAX,
    OP_CHOOSE /* condition ? left : right */
};

struct node {
    enum operation operation;
    size_t left, right; /* earlier nodes; the same one for a unary operation */
    size_t condition;
    double number;
    bool is_real;
    char *text; /* a string, or a name */
};

struct expression {
    struct node *nodes; /* the root is last */
    size_t count;
    struct strings names;
    struct entry entry;
};

static inline bool is_leaf(enum operation operation)
{
    return operation <= OP_NAME;
}

static inline bool is_comparison(enum operation operation)
{
    return operation >= OP_EQUAL && operation <= OP_AT_LEAST;
}

#endif
