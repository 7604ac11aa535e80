/* What a callee takes and gives. A C++ compiler fills this in itself, and leaves it in the code
 * that it makes; so the names keep clear of a user's. */
#ifndef PERFLAB_WORKER_COMPILE_SIGNATURE_TABLE_H
#define PERFLAB_WORKER_COMPILE_SIGNATURE_TABLE_H

#define PERFLAB_SIGNATURE_MARKS                                                                    \
    {                                                                                              \
        0x62616c6672657001ULL, 0x9e3779b97f4a7c15ULL                                               \
    }

enum perflab_form {
    PERFLAB_FORM_OTHER, /* such as a struct by value */
    PERFLAB_FORM_VOID,
    PERFLAB_FORM_VALUE,
    PERFLAB_FORM_POINTER,
    PERFLAB_FORM_REFERENCE,
    PERFLAB_FORM_ARRAY,  /* by reference, as in Fortran */
    PERFLAB_FORM_SHAPED, /* Fortran's assumed shape */
    PERFLAB_FORM_LOCAL   /* OpenCL's __local pointer, which takes a number of bytes */
};

/* Of a value, or of what is pointed to. */
enum perflab_sort {
    PERFLAB_SORT_ANY, /* void, a struct or a vector */
    PERFLAB_SORT_SIGNED,
    PERFLAB_SORT_UNSIGNED,
    PERFLAB_SORT_INTEGER, /* of either sign */
    PERFLAB_SORT_TRUTH,
    PERFLAB_SORT_REAL,
    PERFLAB_SORT_BRAIN_FLOAT,
    PERFLAB_SORT_COMPLEX,
    PERFLAB_SORT_POINTER,
    PERFLAB_SORT_STREAM
};

struct perflab_declared {
    unsigned char form, sort, is_const, rank;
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
