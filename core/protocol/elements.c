#include "protocol/elements.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

// clang-format off
static const struct element_type types[LAST_TYPE + 1] = {
    {.name = ""},
    /* Where a language has no such type, it gets the bits. */
    [PERFLAB_E4M3] = {"e4m3", ELEMENT_E4M3, 8, 1, NAN_BYTE, "unsigned char", "unsigned char", "__nv_fp8_e4m3",
                      "integer(1)", "uchar", 4, PERFLAB_F32, 2e-2},
    [PERFLAB_E5M2] = {"e5m2", ELEMENT_E5M2, 8, 1, NAN_BYTE, "unsigned char", "unsigned char", "__nv_fp8_e5m2",
                      "integer(1)", "uchar", 5, PERFLAB_F32, 2e-2},
    [PERFLAB_F16]  = {"f16", ELEMENT_FLOAT, 16, 1, NAN_BYTE, "_Float16", "_Float16", "__half",
                      "real(2)", "half", 5, PERFLAB_F32, 2.5e-3},
    [PERFLAB_BF16] = {"bf16", ELEMENT_BFLOAT, 16, 1, NAN_BYTE, "__bf16", "__bf16", "__nv_bfloat16",
                      "real(3)", "ushort", 8, PERFLAB_F32, 2e-2},
    [PERFLAB_F32]  = {"f32", ELEMENT_FLOAT, 32, 1, NAN_BYTE, "float", "float", "float",
                      "real(4)", "float", 8, PERFLAB_F32, 1e-4},
    [PERFLAB_F64]  = {"f64", ELEMENT_FLOAT, 64, 1, NAN_BYTE, "double", "double", "double",
                      "real(8)", "double", 11, PERFLAB_F64, 1e-10},
    [PERFLAB_C64]  = {"c64", ELEMENT_COMPLEX, 32, 2, NAN_BYTE, "float _Complex", "std::complex<float>", "float2",
                      "complex(4)", "float2", 8, PERFLAB_C64, 1e-4},
    [PERFLAB_C128] = {"c128", ELEMENT_COMPLEX, 64, 2, NAN_BYTE, "double _Complex", "std::complex<double>", "double2",
                      "complex(8)", "double2", 11, PERFLAB_C128, 1e-10},
    [PERFLAB_BOOL] = {"bool", ELEMENT_BOOL, 8, 1, INTEGER_POISON, "_Bool", "bool", "bool",
                      "logical(1)", "bool", 0, 0, 0},
#define INTEGER(name, type_class, bits, c, fortran, opencl) \
    {name, type_class, bits, 1, INTEGER_POISON, c, c, c, fortran, opencl, 0, 0, 0}
    [PERFLAB_I8]  = INTEGER("i8",  ELEMENT_SIGNED,    8, "signed char",        "integer(1)", "char"),
    [PERFLAB_U8]  = INTEGER("u8",  ELEMENT_UNSIGNED,  8, "unsigned char",      "integer(1)", "uchar"),
    [PERFLAB_I16] = INTEGER("i16", ELEMENT_SIGNED,   16, "short",              "integer(2)", "short"),
    [PERFLAB_U16] = INTEGER("u16", ELEMENT_UNSIGNED, 16, "unsigned short",     "integer(2)", "ushort"),
    [PERFLAB_I32] = INTEGER("i32", ELEMENT_SIGNED,   32, "int",                "integer(4)", "int"),
    [PERFLAB_U32] = INTEGER("u32", ELEMENT_UNSIGNED, 32, "unsigned int",       "integer(4)", "uint"),
    [PERFLAB_I64] = INTEGER("i64", ELEMENT_SIGNED,   64, "long long",          "integer(8)", "long"),
    [PERFLAB_U64] = INTEGER("u64", ELEMENT_UNSIGNED, 64, "unsigned long long", "integer(8)", "ulong"),
};
// clang-format on

const struct element_type *element_type(perflab_type type)
{
    return &types[(unsigned)type <= LAST_TYPE ? type : 0];
}

perflab_type type_named(const char *name)
{
    for (unsigned type = 1; type <= LAST_TYPE; type++)
        if (strcasecmp(types[type].name, name) == 0)
            return type;
    return 0;
}

perflab_type type_of_class(enum element_class type_class, size_t bytes)
{
    for (unsigned type = 1; type <= LAST_TYPE; type++)
        if (types[type].type_class == type_class && type_bytes(type) == bytes)
            return type;
    return 0;
}

perflab_type part_type(perflab_type type)
{
    const struct element_type *row = element_type(type);
    return row->lanes == 2 ? type_of_class(ELEMENT_FLOAT, (size_t)row->bits / CHAR_BIT) : type;
}

perflab_type complex_type(perflab_type part)
{
    return is_floating(part) ? type_of_class(ELEMENT_COMPLEX, 2 * type_bytes(part)) : 0;
}

size_t type_bytes(perflab_type type)
{
    return (size_t)(element_type(type)->bits * element_type(type)->lanes / CHAR_BIT);
}

const char *type_name(perflab_type type)
{
    return element_type(type)->name;
}

const char *type_unit(perflab_type type)
{
    return element_type(type)->bits == CHAR_BIT ? "fp8" : type_name(type);
}

bool is_narrow_unit(const char *unit)
{
    return strcmp(unit, "fp8") == 0 || is_narrow_float(type_named(unit));
}

bool is_floating(perflab_type type)
{
    return element_type(type)->exponent_bits > 0;
}

bool is_signed_integer(perflab_type type)
{
    return element_type(type)->type_class == ELEMENT_SIGNED;
}

bool is_narrow_float(perflab_type type)
{
    return is_floating(type) && element_type(type)->arithmetic != type;
}

bool is_wide_integer(perflab_type type)
{
    return !is_floating(type) && element_type(type)->bits > DBL_MANT_DIG;
}

int fraction_bits(perflab_type type)
{
    return is_floating(type) ? element_type(type)->bits - element_type(type)->exponent_bits - 1 : 0;
}

double type_epsilon(perflab_type type)
{
    return ldexp(1, -fraction_bits(type));
}

bool type_holds(perflab_type type, double value)
{
    if (is_floating(type)) {
        double storage = 0;
        perflab_buffer one = {.host = &storage, .type = part_type(type)};
        perflab_set(&one, 0, value);
        const double held = perflab_get(&one, 0);
        return isfinite(held) || isnan(value) || held == value;
    }
    const bool is_signed = is_signed_integer(type);
    const double end = type == PERFLAB_BOOL ? 2 : ldexp(1, element_type(type)->bits - is_signed);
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

void elements_from_doubles(perflab_buffer *buffer, uint64_t first, size_t count, const double *from)
{
    if (buffer->type == PERFLAB_F32) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            ((float *)buffer->host)[first + i] = (float)from[i];
    } else {
        for (size_t i = 0; i < count; i++)
            perflab_set(buffer, first + i, from[i]);
    }
}
