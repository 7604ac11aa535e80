/* What a callee takes and gives. A C++ compiler fills this in itself, and leaves it in the code
 * that it makes; so the names keep clear of a user's. */
#ifndef PERFLAB_WORKER_COMPILE_SIGNATURE_TABLE_H
#define PERFLAB_WORKER_COMPILE_SIGNATURE_TABLE_H

#define PERFLAB_SIGNATURE_MARKS                                                                    \
    {                                                                                              \
        0x62616c6672657001ULL, 0x9e3779b97f4a7c15ULL                                               \
    }

enum perflab_passing {
    PERFLAB_PASS_OTHER, /* such as a struct by value */
    PERFLAB_PASS_VOID,
    PERFLAB_PASS_VALUE,
    PERFLAB_PASS_POINTER,
    PERFLAB_PASS_REFERENCE,
    PERFLAB_PASS_ARRAY,  /* by reference, as in Fortran */
    PERFLAB_PASS_SHAPED, /* Fortran's assumed shape */
    PERFLAB_PASS_LOCAL   /* OpenCL's __local pointer, which takes a number of bytes */
};

/* Of a value, or of what is pointed to. */
enum perflab_type_class {
    PERFLAB_CLASS_ANY, /* void, a struct or a vector */
    PERFLAB_CLASS_SIGNED,
    PERFLAB_CLASS_UNSIGNED,
    PERFLAB_CLASS_INTEGER, /* of either sign */
    PERFLAB_CLASS_BOOL,
    PERFLAB_CLASS_REAL,
    PERFLAB_CLASS_BRAIN_FLOAT,
    PERFLAB_CLASS_COMPLEX,
    PERFLAB_CLASS_POINTER,
    PERFLAB_CLASS_STREAM,
    PERFLAB_CLASS_E4M3,
    PERFLAB_CLASS_E5M2
};

struct perflab_declared {
    unsigned char passing, type_class, is_const, rank;
    unsigned bytes;
};

struct perflab_signature {
    unsigned long long marks[2];
    unsigned step, count;
    unsigned is_callable; /* with as many arguments as its step has */
    unsigned lacks_prototype;
    struct perflab_declared result, parameters[64];
};

#endif
