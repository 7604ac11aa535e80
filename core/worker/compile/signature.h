/* A call's arguments, held against its callee's signature and put into the callee's types. */
#ifndef PERFLAB_WORKER_COMPILE_SIGNATURE_H
#define PERFLAB_WORKER_COMPILE_SIGNATURE_H

#include "spec/binding.h"
#include "worker/compile/signature_table.h"

/* Room for any scalar, a complex one too. */
struct scalar {
    _Alignas(16) unsigned char bytes[16];
};

/* Looks for a step's table in what a C++ compiler has made. */
bool signature_find(const char *code, size_t size, size_t step, struct perflab_signature *found);

/* The element type that stands for a declared one; 0 if none does. */
perflab_type declared_type(struct perflab_declared declared);
struct perflab_declared declared_as(enum perflab_passing passing, perflab_type type);
/* A value's or an element's type, as a language spells it. */
const char *declared_spelling(enum language language, struct perflab_declared declared);

/* Why the step cannot be called so, with the signature, to be freed; or NULL. */
char *signature_mismatch(const struct perflab_signature *signature, const struct bound_step *step,
                         enum language language);

/* Gives the address of an argument that fits, which is that of `room` or of its buffer's data. */
void *argument_pack(const struct bound_argument *argument, struct perflab_declared declared,
                    void *stream, struct scalar *room);
/* Converts what a callee has returned to an element's type. False if that cannot hold it. */
bool result_convert(struct scalar *result, struct perflab_declared declared, perflab_type type);

#endif
