/* The code that is written around a user's sources, which stay as they are. For each step N that
 * calls a function it defines perflab_call_N, and it finds every step's signature. */
#ifndef PERFLAB_WORKER_COMPILE_GLUE_H
#define PERFLAB_WORKER_COMPILE_GLUE_H

#include "util/strbuf.h"
#include "worker/compile/build_context.h"

/* `arguments` are as argument_pack gives them, and `sizes` has the extents of each. */
typedef void glue_call(void *const *arguments, struct scalar *result,
                       const int64_t (*sizes)[MAX_RANK]);
/* From nvcc come also perflab_kernel_N, and perflab_symbol_N for each symbol. Both give a
 * cudaError_t. */
typedef int glue_kernel(void **function);
typedef int glue_symbol(void **address, size_t *bytes);

/* A variant with statements also gets perflab_statements, which holds them all, so that what setup
 * declares is in scope for the rest. It runs setup, and then whichever key `next` gives, until that
 * is teardown. `values` has the address of each bound name's value, which for a buffer is a
 * pointer, and `sizes` has each buffer's extents in Fortran's order. `fail` is told of an
 * exception, and does not return. */
typedef void glue_statements(void *const *values, const int64_t (*sizes)[MAX_RANK],
                             int (*next)(void *), void (*fail)(const char *), void *context);

/* The start of a C, C++ or CUDA unit: the macros, and then source number `source`, with the listed
 * headers before the first. */
void unit_add_source(struct strbuf *unit, struct build_context *context, size_t source);
/* Until a diagnostic pop, so that a user's -Werror is for the user's code alone. */
void unit_silence_warnings(struct strbuf *unit);
/* What follows is reported at that line of the experiment file. */
void unit_add_place(struct strbuf *unit, struct place place);
/* The same in the form that a Fortran compiler reads without its preprocessor. */
void unit_add_line_marker(struct strbuf *unit, struct place place);

/* As type_in, but for int64_t and size_t, which are long and not long long. */
const char *usual_spelling(enum language language, perflab_type type);
/* The headers of the types that the glue names, to go before the source. */
void unit_add_type_headers(struct strbuf *unit, const struct build_context *context);
void unit_add_standard_headers(struct strbuf *unit, const struct build_context *context);
/* The end of a first unit in C, C++ or CUDA. Nothing, if the variant has no statements. */
void unit_add_statements(struct strbuf *unit, const struct build_context *context);
/* Compiles a Fortran variant's statements, once its sources have made their modules. */
bool fortran_statements(struct build_context *context);

/* The whole first unit, to be freed. The compiler leaves the signatures in its code. */
char *cpp_unit(struct build_context *context);
/* An expression for the address of a step's kernel, in that unit. */
const char *cpp_kernel_address(struct build_context *context, size_t step);

/* The whole first unit, to be freed, and the context's signatures. NULL after a failure. */
char *c_unit(struct build_context *context);

/* All .cl sources as one unit, to be freed; and the context's signatures, from its image. */
char *opencl_unit(struct build_context *context);
bool opencl_signatures(struct build_context *context, const void *image);

/* Compiles all Fortran sources; and the glue, with its signatures, if the first source is one. */
bool fortran_compile(struct build_context *context);

#endif
