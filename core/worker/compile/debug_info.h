/* Declarations as a C or Fortran compiler has understood them, from an object's DWARF. */
#ifndef PERFLAB_WORKER_COMPILE_DEBUG_INFO_H
#define PERFLAB_WORKER_COMPILE_DEBUG_INFO_H

#include "worker/compile/build_context.h"

/* After a compiler's usual flags, these make the object that is read here. */
#define PROBE_FLAGS "-gdwarf-4 -fno-lto -w"

struct debug_entry {
    unsigned long offset, type; /* 0 for no type */
    int depth;
    const char *tag; /* without DW_TAG_ */
    const char *name, *linkage_name;
    unsigned bytes, encoding;
    bool is_artificial, is_vector, is_main, is_declaration;
    bool is_dereferenced; /* its location holds its address */
    bool has_descriptor, is_allocatable;
};

/* In the file's order, so that an entry's children follow it. It lies in the context's arena. */
struct debug_info {
    struct debug_entry *entries;
    size_t count;
};

bool debug_info_read(struct build_context *context, const char *object, struct debug_info *info);

/* The type of an entry, through typedefs and qualifiers. NULL for void. `is_const` may be NULL. */
const struct debug_entry *debug_type(const struct debug_info *info, const struct debug_entry *entry,
                                     bool *is_const);
/* The child after `child`, or the first if that is NULL; NULL after the last. */
const struct debug_entry *debug_next_child(const struct debug_info *info,
                                           const struct debug_entry *parent,
                                           const struct debug_entry *child);
/* False for NULL. */
bool debug_is(const struct debug_entry *entry, const char *tag);
/* The class and size of a type, with PERFLAB_PASS_VALUE if it is a number's. */
struct perflab_declared debug_declared(const struct debug_entry *type);

#endif
