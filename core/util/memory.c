#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *memory_or_exit(void *memory)
{
    if (!memory) {
        fputs("perflab: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *allocate_zeroed(size_t count, size_t size)
{
    return memory_or_exit(calloc(count ? count : 1, size ? size : 1));
}

char *copy_text(const char *text)
{
    return memory_or_exit(strdup(text));
}

void *grow_array(void *items, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0)
        items = memory_or_exit(reallocarray(items, count ? 2 * count : 1, size));
    memset((char *)items + count * size, 0, size);
    return items;
}
