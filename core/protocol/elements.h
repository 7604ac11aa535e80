/* The types of a buffer's elements. */
#ifndef PERFLAB_PROTOCOL_ELEMENTS_H
#define PERFLAB_PROTOCOL_ELEMENTS_H

#include <perflab/plugin.h>
#include <stdbool.h>

#define TYPE_NAMES "f16, bf16, f32, f64, i8, u8, i16, u16, i32, u32, i64, u64"

enum {
    LAST_TYPE = PERFLAB_I16
};

/* 0, and "", for what is no type. */
size_t type_bytes(perflab_type type);
const char *type_name(perflab_type type);
/* As OpenCL C spells it, which has only the bits of a bf16. */
const char *type_in_opencl(perflab_type type);
/* Ignores letter case. 0 if there is none. */
perflab_type type_named(const char *name);

bool is_floating(perflab_type type);
bool is_signed_integer(perflab_type type);
/* Of 64 bits, so that a double cannot hold every value. */
static inline bool is_wide_integer(perflab_type type)
{
    return type == PERFLAB_I64 || type == PERFLAB_U64;
}

/* The integer or IEEE type of that size; 0 if there is none. */
perflab_type integer_type(size_t bytes, bool is_signed);
perflab_type floating_type(size_t bytes);

/* Whether an integer type holds `value` exactly, or a floating one holds it once it is rounded. */
bool type_holds(perflab_type type, double value);
/* The bits of a floating type's significand, without the leading one. */
int fraction_bits(perflab_type type);

/* As perflab_get on `count` elements from `first`, but vectorised. */
void elements_to_doubles(const perflab_buffer *buffer, uint64_t first, size_t count, double *to);

#endif
