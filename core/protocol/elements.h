/* The types of a buffer's elements. All that the core knows of a type is in its row of one table.
 */
#ifndef PERFLAB_PROTOCOL_ELEMENTS_H
#define PERFLAB_PROTOCOL_ELEMENTS_H

#include <perflab/plugin.h>
#include <stdbool.h>

#define TYPE_NAMES                                                                                 \
    "e4m3, e5m2, f16, bf16, f32, f64, c64, c128, i8, u8, i16, u16, i32, u32, i64, u64, bool"

enum {
    LAST_TYPE = PERFLAB_C128,
    MAX_RANK = 8,        /* of a buffer's shape */
    ELEMENT_BLOCK = 512, /* a good `count` for the conversions below */
    /* Repeated as any floating type, a NaN that no arithmetic makes from numbers. */
    NAN_BYTE = 0xff,
    INTEGER_POISON = 0xa5
};

enum element_class {
    ELEMENT_NONE,
    ELEMENT_SIGNED,
    ELEMENT_UNSIGNED,
    ELEMENT_FLOAT, /* of IEEE 754 */
    ELEMENT_BFLOAT,
    ELEMENT_E4M3,
    ELEMENT_E5M2,
    ELEMENT_COMPLEX,
    ELEMENT_BOOL
};

struct element_type {
    const char *name;
    enum element_class type_class;
    int bits, lanes;      /* an element is `lanes` numbers of `bits` each */
    unsigned char poison; /* the byte that an output is filled with before a call */
    const char *c, *cpp, *cuda, *fortran, *opencl; /* its spelling in each language */
    /* Of a floating type. */
    int exponent_bits;
    perflab_type arithmetic; /* the type that kernels usually compute in */
    double tolerance; /* the default; it passes sums of thousands of terms, and fails the next
                         narrower type */
};

/* What is no type has the name "", and no bits. */
const struct element_type *element_type(perflab_type type);
/* These two give 0 if there is none. The first ignores letter case. */
perflab_type type_named(const char *name);
perflab_type type_of_class(enum element_class type_class, size_t bytes);

/* A buffer of complex numbers holds their parts, and the core mostly sees only those. For any other
 * type this gives the type itself. */
perflab_type part_type(perflab_type type);
/* The other way; 0 unless it is f32 or f64. */
perflab_type complex_type(perflab_type part);

size_t type_bytes(perflab_type type);
const char *type_name(perflab_type type);
/* Whose roof applies to a floating type by default; and whether that type is a narrow one. */
const char *type_unit(perflab_type type);
bool is_narrow_unit(const char *unit);
bool is_floating(perflab_type type);
bool is_signed_integer(perflab_type type);
/* A floating type that is only for storage, and is widened for arithmetic. */
bool is_narrow_float(perflab_type type);
/* An integer type with values that a double cannot hold. */
bool is_wide_integer(perflab_type type);

/* Of a floating type: the bits of its significand without the leading one, and the distance from 1
 * to the next number. */
int fraction_bits(perflab_type type);
double type_epsilon(perflab_type type);
/* Whether an integer type holds `value` exactly, or a floating one holds it once it is rounded. */
bool type_holds(perflab_type type, double value);

/* As perflab_get and perflab_set on `count` elements from `first`, but vectorised. */
void elements_to_doubles(const perflab_buffer *buffer, uint64_t first, size_t count, double *to);
void elements_from_doubles(perflab_buffer *buffer, uint64_t first, size_t count,
                           const double *from);

static inline size_t block_length(uint64_t first, uint64_t end)
{
    return end - first < ELEMENT_BLOCK ? end - first : ELEMENT_BLOCK;
}

/* The bits of an element of `size` bytes, whatever they mean. */
static inline uint64_t element_bits(const void *values, size_t size, uint64_t index)
{
    return size == 4   ? ((const uint32_t *)values)[index]
           : size == 8 ? ((const uint64_t *)values)[index]
           : size == 2 ? ((const uint16_t *)values)[index]
                       : ((const uint8_t *)values)[index];
}

static inline void set_element_bits(void *values, size_t size, uint64_t index, uint64_t bits)
{
    if (size == 4)
        ((uint32_t *)values)[index] = (uint32_t)bits;
    else if (size == 8)
        ((uint64_t *)values)[index] = bits;
    else if (size == 2)
        ((uint16_t *)values)[index] = (uint16_t)bits;
    else
        ((uint8_t *)values)[index] = (uint8_t)bits;
}

/* Flipping these bits of an integer gives an unsigned number in the same order. */
static inline uint64_t sign_bit(perflab_type type)
{
    return (uint64_t)is_signed_integer(type) << (element_type(type)->bits - 1);
}

#endif
