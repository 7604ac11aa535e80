/* Reads procedures from flang's intermediate code, where each begins with one line such as
 *
 *   func.func @_QMworkPsum(%arg0: i32 {...}, %arg1: !fir.ref<!fir.array<?xf32>> {...}) -> f32 {
 *
 * In a name that starts with _Q, a capital letter says what follows: M a module, S a submodule,
 * P a procedure, F the procedure that holds the rest, and E a variable. */
#include "worker/compile/fortran_procedures.h"

#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>

#define DEFINITION "func.func @"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz_$" DIGITS

static bool skip(const char **at, const char *prefix)
{
    const bool is_there = starts_with(*at, prefix);
    *at += is_there ? strlen(prefix) : 0;
    return is_there;
}

static struct perflab_declared scalar_at(const char *at)
{
    static const struct {
        const char *prefix;
        enum perflab_type_class type_class;
        unsigned bits_per_unit; /* of the number that follows */
    } types[] = {{"i", PERFLAB_CLASS_INTEGER, 1},
                 {"f", PERFLAB_CLASS_REAL, 1},
                 {"complex<f", PERFLAB_CLASS_COMPLEX, 2},
                 {"!fir.complex<", PERFLAB_CLASS_COMPLEX, 16},
                 {"!fir.logical<", PERFLAB_CLASS_BOOL, 8}};
    struct perflab_declared declared = {.passing = PERFLAB_PASS_OTHER};
    for (size_t i = 0; i < COUNT_OF(types) && !declared.type_class; i++) {
        if (skip(&at, types[i].prefix)) {
            declared.type_class = types[i].type_class;
            declared.bytes = strtoul(at, NULL, 10) * types[i].bits_per_unit / 8;
        }
    }
    if (declared_type(declared))
        declared.passing = PERFLAB_PASS_VALUE;
    return declared;
}

/* A box is a descriptor. An array's sizes stand before its type, as in ?x3xf32. */
static struct perflab_declared declared_at(const char *at)
{
    const bool is_boxed = skip(&at, "!fir.box<");
    const bool is_referenced = !is_boxed && skip(&at, "!fir.ref<");
    unsigned rank = 0;
    if (skip(&at, "!fir.array<"))
        for (size_t size = 0; (size = strspn(at, "?" DIGITS)) && at[size] == 'x'; at += size + 1)
            rank++;
    struct perflab_declared declared = scalar_at(at);
    declared.rank = (unsigned char)rank;
    if (declared.passing != PERFLAB_PASS_VALUE || rank > MAX_RANK)
        declared.passing = PERFLAB_PASS_OTHER;
    else if (is_boxed)
        declared.passing = rank ? PERFLAB_PASS_SHAPED : PERFLAB_PASS_OTHER;
    else if (is_referenced)
        declared.passing = rank ? PERFLAB_PASS_ARRAY : PERFLAB_PASS_REFERENCE;
    else
        declared.passing = rank ? PERFLAB_PASS_OTHER : PERFLAB_PASS_VALUE;
    return declared;
}

/* `at` is the bracket that opens the arguments. The type of a procedure argument has brackets and
 * an arrow of its own. */
static struct perflab_signature signature_at(const char *at)
{
    struct perflab_signature signature = {.result.passing = PERFLAB_PASS_VOID};
    for (int depth = 1; depth && *++at;) {
        depth += (*at == '(') - (*at == ')');
        if (starts_with(at, "%arg") && signature.count < MAX_ARGUMENTS)
            signature.parameters[signature.count++] =
                declared_at(skip_blanks(at + strcspn(at, " ")));
    }
    if (skip(&at, ") -> "))
        signature.result = declared_at(at);
    return signature;
}

static const char *take_name(const char **at, struct arena *arena)
{
    const size_t length = strspn(*at, NAME_CHARACTERS);
    *at += length;
    return arena_format(arena, "%.*s", (int)length, *at - length);
}

/* False unless the name at `at` has a part of that letter, directly in a module or in none. */
static bool read_name(const char *at, const char *letter, struct arena *arena,
                      struct procedure *procedure)
{
    if (!skip(&at, "_Q"))
        return false;
    const char *module = skip(&at, "M") ? take_name(&at, arena) : NULL;
    while (skip(&at, "S"))
        at += strspn(at, NAME_CHARACTERS);
    if (!skip(&at, letter))
        return false;
    procedure->module = module;
    procedure->name = take_name(&at, arena);
    return true;
}

void read_fir_procedures(const char *fir, struct arena *arena, struct procedures *all)
{
    struct strings lines = strings_split(fir, "\n");
    /* One with bind(C) goes by its binding, and only its variables have its name in Fortran. */
    struct procedure *unnamed = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const char *at = skip_blanks(lines.items[i]);
        const char *variable = unnamed ? strstr(at, "uniq_name = \"") : NULL;
        if (variable && read_name(strchr(variable, '"') + 1, "F", arena, unnamed)) {
            unnamed->binding = unnamed->module ? NULL : unnamed->binding;
            unnamed = NULL;
        }
        if (starts_with(at, "func.func") || starts_with(at, "fir.global"))
            unnamed = NULL;
        if (!skip(&at, DEFINITION) || !strchr(at, '('))
            continue;
        struct procedure procedure = {.signature = signature_at(strchr(at, '('))};
        if (read_name(at, "P", arena, &procedure)) {
            *APPEND(all->items, all->count) = procedure;
        } else if (!starts_with(at, "_Q") && !starts_with(at, "main(")) {
            procedure.name = procedure.binding =
                arena_format(arena, "%.*s", (int)strcspn(at, "("), at);
            unnamed = APPEND(all->items, all->count);
            *unnamed = procedure;
        }
    }
    strings_free(&lines);
}
