#include "protocol/elements.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const struct element {
    const char *name;
    size_t bytes;
    int fraction_bits; /* 0 for an integer */
} elements[LAST_TYPE + 1] = {
    {"", 0, 0},
    [PERFLAB_F16] = {"f16", 2, 10},
    [PERFLAB_BF16] = {"bf16", 2, 7},
    [PERFLAB_F32] = {"f32", 4, 23},
    [PERFLAB_F64] = {"f64", 8, 52},
    [PERFLAB_I8] = {"i8", 1, 0},
    [PERFLAB_U8] = {"u8", 1, 0},
    [PERFLAB_I16] = {"i16", 2, 0},
    [PERFLAB_U16] = {"u16", 2, 0},
    [PERFLAB_I32] = {"i32", 4, 0},
    [PERFLAB_U32] = {"u32", 4, 0},
    [PERFLAB_I64] = {"i64", 8, 0},
    [PERFLAB_U64] = {"u64", 8, 0},
};

static const struct element *element_of(perflab_type type)
{
    return &elements[(unsigned)type <= LAST_TYPE ? type : 0];
}

size_t type_bytes(perflab_type type)
{
    return element_of(type)->bytes;
}

const char *type_name(perflab_type type)
{
    return element_of(type)->name;
}

perflab_type type_named(const char *name)
{
    for (unsigned type = 1; type <= LAST_TYPE; type++)
        if (strcasecmp(elements[type].name, name) == 0)
            return type;
    return 0;
}

int fraction_bits(perflab_type type)
{
    return element_of(type)->fraction_bits;
}

bool is_floating(perflab_type type)
{
    return fraction_bits(type) > 0;
}

bool is_signed_integer(perflab_type type)
{
    return type_name(type)[0] == 'i';
}

static perflab_type type_with(char letter, size_t bytes)
{
    for (unsigned type = 1; type <= LAST_TYPE; type++)
        if (elements[type].name[0] == letter && elements[type].bytes == bytes)
            return type;
    return 0;
}

perflab_type integer_type(size_t bytes, bool is_signed)
{
    return type_with(is_signed ? 'i' : 'u', bytes);
}

perflab_type floating_type(size_t bytes)
{
    return type_with('f', bytes);
}

bool type_holds(perflab_type type, double value)
{
    if (is_floating(type)) {
        double storage = 0;
        perflab_buffer one = {.host = &storage, .type = type};
        perflab_set(&one, 0, value);
        return isinf(value) || !isinf(perflab_get(&one, 0));
    }
    const bool is_signed = is_signed_integer(type);
    const double end = ldexp(1, 8 * (int)type_bytes(type) - is_signed);
    return value == floor(value) && value < end && value >= (is_signed ? -end : 0);
}

void elements_to_doubles(const perflab_buffer *buffer, uint64_t first, size_t count, double *to)
{
    if (buffer->type == PERFLAB_F32) { // NOLINT(bugprone-branch-clone): it sees only the pragmas
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            to[i] = ((const float *)buffer->host)[first + i];
    } else if (buffer->type == PERFLAB_BF16) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            to[i] = perflab_widen(PERFLAB_BF16, ((const uint16_t *)buffer->host)[first + i]);
    } else if (buffer->type == PERFLAB_F64) {
        memcpy(to, (const double *)buffer->host + first, count * sizeof *to);
    } else {
        for (size_t i = 0; i < count; i++)
            to[i] = perflab_get(buffer, first + i);
    }
}

const char *type_in_opencl(perflab_type type)
{
    static const char *const spellings[LAST_TYPE + 1] = {
        [PERFLAB_F16] = "half",   [PERFLAB_BF16] = "ushort", [PERFLAB_F32] = "float",
        [PERFLAB_F64] = "double", [PERFLAB_I8] = "char",     [PERFLAB_U8] = "uchar",
        [PERFLAB_I16] = "short",  [PERFLAB_U16] = "ushort",  [PERFLAB_I32] = "int",
        [PERFLAB_U32] = "uint",   [PERFLAB_I64] = "long",    [PERFLAB_U64] = "ulong"};
    return spellings[type];
}
