/* Limits on an experiment file. Each is checked before the work that it bounds. */
#ifndef PERFLAB_INI_BOUNDS_H
#define PERFLAB_INI_BOUNDS_H

/* A fuzzer learns nothing more from a million cases than from a few hundred. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define PLAN_SCALE 300
#else
#define PLAN_SCALE 1000000
#endif

enum {
    MAX_FILE_BYTES = 4 << 20,
    MAX_SECTIONS = 10000,
    MAX_SECTION_KEYS = 200,
    MAX_NAME_BYTES = 150,        /* of a section or a key; inih's line buffer holds 200 */
    MAX_VALUES = 2 * PLAN_SCALE, /* in all of a file's lists, with their ranges spelt out */
    MAX_CASES = PLAN_SCALE,
    MAX_COMBINATIONS = 10 * PLAN_SCALE, /* before `where` has ruled any out */
    MAX_EXPRESSION_DEPTH = 64,
    MAX_EXPRESSION_TERMS = 1000,
    MAX_MACROS = 1000,            /* of a variant; each is worked out for every case */
    MAX_WORDS = 10000,            /* that a parameter or a tunable can be */
    MAX_DEFAULT_BYTES = 16 << 20, /* of a workload's default, times the number of its variants */
    MAX_THREADS = 4096,
    MAX_LIST_ERRORS = 10 /* after which the rest of that list is not read */
};

#endif
