/* What the libFuzzer targets share. tests/fuzz/run builds them, and starts each in an empty folder.
 */
#ifndef PERFLAB_TESTS_FUZZ_H
#define PERFLAB_TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The sanitizers' stack trace says which promise was broken. */
#define REQUIRE(promise) ((promise) ? (void)0 : abort())

/* The caller frees it. */
static inline char *input_as_text(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    return text;
}

static inline FILE *input_as_file(const uint8_t *data, size_t size)
{
    FILE *file = fmemopen((void *)data, size, "r");
    REQUIRE(file);
    return file;
}

#endif
