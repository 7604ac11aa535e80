#include "worker/compile/signature.h"

#include "protocol/elements.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/strbuf.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

_Static_assert(COUNT_OF((struct perflab_signature){0}.parameters) == MAX_ARGUMENTS, "one for each");

bool signature_find(const char *code, size_t size, size_t step, struct perflab_signature *found)
{
    const struct perflab_signature wanted = {PERFLAB_SIGNATURE_MARKS, .step = (unsigned)step};
    const char *at = memmem(code, size, &wanted, offsetof(struct perflab_signature, count));
    if (!at || (size_t)(code + size - at) < sizeof *found)
        return false;
    memcpy(found, at, sizeof *found);
    return found->count <= MAX_ARGUMENTS;
}

perflab_type declared_type(struct perflab_declared declared)
{
    switch (declared.type_class) {
    case PERFLAB_CLASS_SIGNED:
    case PERFLAB_CLASS_INTEGER:
        return type_of_class(ELEMENT_SIGNED, declared.bytes);
    case PERFLAB_CLASS_UNSIGNED:
    case PERFLAB_CLASS_BOOL:
        return type_of_class(ELEMENT_UNSIGNED, declared.bytes);
    case PERFLAB_CLASS_REAL:
        return type_of_class(ELEMENT_FLOAT, declared.bytes);
    case PERFLAB_CLASS_COMPLEX:
        return type_of_class(ELEMENT_FLOAT, declared.bytes / 2);
    case PERFLAB_CLASS_BRAIN_FLOAT:
        return type_of_class(ELEMENT_BFLOAT, declared.bytes);
    case PERFLAB_CLASS_E4M3:
        return PERFLAB_E4M3;
    case PERFLAB_CLASS_E5M2:
        return PERFLAB_E5M2;
    default:
        return 0;
    }
}

struct perflab_declared declared_as(enum perflab_passing passing, perflab_type type)
{
    static const enum perflab_type_class classes[] = {
        [ELEMENT_NONE] = PERFLAB_CLASS_ANY,           [ELEMENT_SIGNED] = PERFLAB_CLASS_SIGNED,
        [ELEMENT_UNSIGNED] = PERFLAB_CLASS_UNSIGNED,  [ELEMENT_FLOAT] = PERFLAB_CLASS_REAL,
        [ELEMENT_BFLOAT] = PERFLAB_CLASS_BRAIN_FLOAT, [ELEMENT_E4M3] = PERFLAB_CLASS_E4M3,
        [ELEMENT_E5M2] = PERFLAB_CLASS_E5M2,          [ELEMENT_COMPLEX] = PERFLAB_CLASS_COMPLEX,
        [ELEMENT_BOOL] = PERFLAB_CLASS_BOOL};
    return (struct perflab_declared){.passing = passing,
                                     .type_class = classes[element_type(type)->type_class],
                                     .bytes = type_bytes(type)};
}

const char *declared_spelling(enum language language, struct perflab_declared declared)
{
    static const char *const logicals[] = {"logical(1)", "logical(2)", "logical(4)", "logical(8)"};
    const perflab_type type = declared_type(declared);
    const bool is_fortran = language == LANGUAGE_FORTRAN;
    if (type && declared.type_class == PERFLAB_CLASS_BOOL)
        return is_fortran               ? logicals[__builtin_ctz(declared.bytes)]
               : language == LANGUAGE_C ? "_Bool"
                                        : "bool";
    if (type && declared.type_class == PERFLAB_CLASS_COMPLEX)
        return type == PERFLAB_F64 ? (is_fortran ? "complex(8)" : "double _Complex")
                                   : (is_fortran ? "complex(4)" : "float _Complex");
    if (type)
        return type == PERFLAB_I8 && declared.type_class == PERFLAB_CLASS_INTEGER && !is_fortran
                   ? "char"
                   : type_in(language, type);
    return declared.type_class == PERFLAB_CLASS_REAL      ? "long double"
           : declared.type_class == PERFLAB_CLASS_POINTER ? "void *"
           : declared.passing == PERFLAB_PASS_OTHER       ? (is_fortran ? "type(...)" : "struct")
                                                          : "void";
}

static void add_declared(struct strbuf *to, enum language language,
                         struct perflab_declared declared)
{
    if (declared.type_class == PERFLAB_CLASS_STREAM) {
        strbuf_add(to, "cudaStream_t");
        return;
    }
    if (declared.passing == PERFLAB_PASS_LOCAL) {
        strbuf_add(to, "__local void *");
        return;
    }
    const bool is_fortran = language == LANGUAGE_FORTRAN;
    strbuf_format(to, "%s%s", declared.is_const && !is_fortran ? "const " : "",
                  declared_spelling(language, declared));
    if (declared.passing == PERFLAB_PASS_SHAPED)
        strbuf_format(to, " array(:%.*s)", 2 * (declared.rank - 1), ",:,:,:,:,:,:,:");
    strbuf_add(to, declared.passing == PERFLAB_PASS_POINTER                    ? " *"
                   : declared.passing == PERFLAB_PASS_ARRAY                    ? " array"
                   : declared.passing == PERFLAB_PASS_REFERENCE && !is_fortran ? " &"
                                                                               : "");
}

static char *signature_text(const struct perflab_signature *signature, const char *callee,
                            enum language language)
{
    struct strbuf text = {0};
    if (language != LANGUAGE_FORTRAN || signature->result.passing != PERFLAB_PASS_VOID)
        add_declared(&text, language, signature->result);
    strbuf_separate(&text, " ");
    strbuf_format(&text, "%s(", callee);
    for (unsigned i = 0; i < signature->count; i++) {
        strbuf_add(&text, i ? ", " : "");
        add_declared(&text, language, signature->parameters[i]);
    }
    strbuf_add(&text, ")");
    return strbuf_take(&text);
}

/* Code often takes 8-bit numbers as bytes, and complex ones as their parts. */
static bool is_element_of(struct perflab_declared declared, perflab_type type)
{
    const perflab_type taken = declared_type(declared);
    if (type_bytes(type) == 1 && type_bytes(taken) == 1 && is_floating(type) != is_floating(taken))
        return true;
    if (declared.type_class == PERFLAB_CLASS_COMPLEX || declared.passing != PERFLAB_PASS_SHAPED)
        type = part_type(type);
    if (type == PERFLAB_BOOL && declared.bytes == 1)
        return true;
    if (declared.type_class == PERFLAB_CLASS_INTEGER || declared.type_class == PERFLAB_CLASS_BOOL ||
        declared.type_class == PERFLAB_CLASS_POINTER)
        return !is_floating(type) && type_bytes(type) == declared.bytes;
    return declared.type_class == PERFLAB_CLASS_ANY || declared_type(declared) == type;
}

static char *buffer_mismatch(const struct bound_argument *argument,
                             struct perflab_declared declared)
{
    const struct bound_buffer *buffer = argument->buffer;
    const perflab_type type = argument->cast ? argument->cast : buffer->type;
    if (declared.passing == PERFLAB_PASS_VALUE || declared.type_class == PERFLAB_CLASS_STREAM)
        return format_text("is a buffer, but the function takes a %s",
                           declared.passing == PERFLAB_PASS_VALUE ? "number" : "stream");
    if (!is_element_of(declared, type) && !declared_type(declared))
        return format_text("holds %s, which is not the pointer's element type", type_name(type));
    if (!is_element_of(declared, type))
        return format_text("holds %s, but the function takes %s (write %s(%s) to pass it anyway)",
                           type_name(type), type_name(declared_type(declared)),
                           type_name(declared_type(declared)), buffer->name);
    if (declared.passing == PERFLAB_PASS_SHAPED && declared.rank > 1 &&
        declared.rank != buffer->shape.rank)
        return format_text("has %zu size%s, but the function takes an array with %d",
                           buffer->shape.rank, plural((double)buffer->shape.rank), declared.rank);
    return NULL;
}

static bool needs_all_digits(const struct bound_argument *argument, perflab_type type)
{
    return is_wide_integer(type) && !(fabs(argument->number) < EXACT_INTEGERS);
}

static char *number_mismatch(const struct bound_argument *argument,
                             struct perflab_declared declared)
{
    const perflab_type type = declared_type(declared);
    const double number = argument->number;
    bool fits = declared.type_class == PERFLAB_CLASS_BOOL ? number == 0 || number == 1
                                                          : type && type_holds(type, number);
    if (needs_all_digits(argument, type)) {
        if (!is_integer_literal(argument->text))
            return format_text(
                "is 2^53 or more, where expressions are rounded; write its digits there");
        errno = 0;
        if (type == PERFLAB_I64)
            (void)strtoll(argument->text, NULL, 10);
        else
            (void)strtoull(argument->text, NULL, 10);
        fits = errno == 0 && (type == PERFLAB_I64 || number > 0);
    }
    return fits ? NULL : format_text("is %s, which does not fit its type", exact_text(number).text);
}

static char *argument_mismatch(const struct bound_argument *argument,
                               struct perflab_declared declared, bool lacks_prototype)
{
    const bool is_pointer = declared.passing == PERFLAB_PASS_POINTER;
    if (declared.passing == PERFLAB_PASS_OTHER && lacks_prototype)
        return format_text("needs a type, as in i32(%s) or f64(%s)", argument->text,
                           argument->text);
    if (declared.passing == PERFLAB_PASS_OTHER)
        return format_text(
            "has a type that a call cannot give; write the call as a statement, with run =");
    if (declared.passing == PERFLAB_PASS_LOCAL)
        return argument->kind == ARGUMENT_NUMBER
                   ? number_mismatch(argument, declared)
                   : format_text("is passed to a __local pointer, so it must be a number of bytes");
    switch (argument->kind) {
    case ARGUMENT_BUFFER:
        return buffer_mismatch(argument, declared);
    case ARGUMENT_NULL:
        return is_pointer ? NULL : format_text("is passed to a parameter that is not a pointer");
    case ARGUMENT_STREAM:
        return is_pointer && (declared.type_class == PERFLAB_CLASS_STREAM ||
                              declared.type_class == PERFLAB_CLASS_ANY)
                   ? NULL
                   : format_text("is passed to a parameter that is not a cudaStream_t");
    default:
        break;
    }
    if (declared.type_class == PERFLAB_CLASS_STREAM)
        return format_text("is a number, but the function takes stream or null");
    const bool takes_buffer =
        declared.passing != PERFLAB_PASS_VALUE && declared.passing != PERFLAB_PASS_REFERENCE;
    if (takes_buffer && argument->hides_buffer)
        return format_text("is a value that hides the buffer of its name; write buffer.%s",
                           argument->text);
    if (takes_buffer)
        return format_text("is a number, but the function takes a buffer%s",
                           is_pointer ? " or null" : "");
    return number_mismatch(argument, declared);
}

static char *step_mismatch(const struct perflab_signature *signature, const struct bound_step *step)
{
    const size_t count = step->step->argument_count;
    const bool has_defaults = count < signature->count && signature->is_callable;
    if (count != signature->count && !has_defaults)
        return format_text("%s takes %u argument%s, not %zu", step->callee, signature->count,
                           plural(signature->count), count);
    for (size_t i = 0; i < count; i++) {
        char *why = argument_mismatch(&step->arguments[i], signature->parameters[i],
                                      signature->lacks_prototype);
        char *sentence =
            why ? format_text("argument %zu, %s, %s", i + 1, step->arguments[i].text, why) : NULL;
        free(why);
        if (sentence)
            return sentence;
    }
    if (step->target &&
        (signature->result.passing != PERFLAB_PASS_VALUE || !declared_type(signature->result) ||
         signature->result.type_class == PERFLAB_CLASS_COMPLEX))
        return format_text("%s returns no number to store in %s", step->callee, step->target->name);
    if (step->step->kind == STEP_FUNCTION && !signature->is_callable)
        return format_text("%s cannot be called with these arguments", step->callee);
    return NULL;
}

char *signature_mismatch(const struct perflab_signature *signature, const struct bound_step *step,
                         enum language language)
{
    char *why = step_mismatch(signature, step);
    if (!why)
        return NULL;
    const struct entry *entry = step->step->entry;
    char *shown = signature->lacks_prototype ? format_text("no file declares its parameters")
                                             : signature_text(signature, step->callee, language);
    char *message = format_text("%s:%d: %s: %s; %s%s", entry->place.file, entry->place.line,
                                entry->key, why, signature->lacks_prototype ? "" : "it is ", shown);
    free(shown);
    free(why);
    return message;
}

static struct scalar scalar_of(perflab_type type, double number)
{
    struct scalar scalar = {0};
    perflab_set(&(perflab_buffer){.host = scalar.bytes, .type = part_type(type)}, 0, number);
    return scalar;
}

static double number_in(perflab_type type, struct scalar scalar)
{
    return perflab_get(&(perflab_buffer){.host = scalar.bytes, .type = part_type(type)}, 0);
}

void *argument_pack(const struct bound_argument *argument, struct perflab_declared declared,
                    void *stream, struct scalar *room)
{
    void *pointer = argument->kind == ARGUMENT_BUFFER   ? argument->buffer->data
                    : argument->kind == ARGUMENT_STREAM ? stream
                                                        : NULL;
    const perflab_type cast = argument->cast;
    if (argument->kind == ARGUMENT_NUMBER && needs_all_digits(argument, declared_type(declared)))
        memcpy(room->bytes, &(uint64_t){strtoull(argument->text, NULL, 10)}, sizeof(uint64_t));
    else if (argument->kind == ARGUMENT_NUMBER)
        *room =
            scalar_of(declared_type(declared),
                      cast ? number_in(cast, scalar_of(cast, argument->number)) : argument->number);
    else if (declared.passing == PERFLAB_PASS_POINTER)
        memcpy(room->bytes, &pointer, sizeof pointer);
    else
        return pointer;
    return room;
}

bool result_convert(struct scalar *result, struct perflab_declared declared, perflab_type type)
{
    const perflab_type given = declared_type(declared);
    type = part_type(type);
    if (given == type)
        return true;
    /* A double cannot hold every integer of 64 bits. */
    if (is_wide_integer(given) && is_wide_integer(type))
        return number_in(PERFLAB_I64, *result) >= 0;
    const double number = number_in(given, *result);
    if (!is_floating(type) && !type_holds(type, number))
        return false;
    *result = scalar_of(type, number);
    return true;
}
