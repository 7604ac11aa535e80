#include "util/strbuf.h"

#include "util/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void strbuf_add(struct strbuf *buffer, const char *text)
{
    const size_t size = strlen(text) + 1;
    if (!buffer->bytes || buffer->length + size > buffer->capacity) {
        buffer->capacity = 2 * (buffer->length + size) + 64;
        char *larger = allocate_zeroed(buffer->capacity, 1);
        memcpy(larger, strbuf_text(buffer), buffer->length);
        free(buffer->bytes);
        buffer->bytes = larger;
    }
    memcpy(buffer->bytes + buffer->length, text, size);
    buffer->length += size - 1;
}

void strbuf_format(struct strbuf *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    strbuf_add(buffer, text);
    free(text);
}

void strbuf_separate(struct strbuf *buffer, const char *separator)
{
    if (buffer->length)
        strbuf_add(buffer, separator);
}

const char *strbuf_text(const struct strbuf *buffer)
{
    return buffer->length ? buffer->bytes : "";
}

void strbuf_clear(struct strbuf *buffer)
{
    buffer->length = 0;
}

char *strbuf_take(struct strbuf *buffer)
{
    char *text = copy_text(strbuf_text(buffer));
    strbuf_free(buffer);
    return text;
}

void strbuf_free(struct strbuf *buffer)
{
    free(buffer->bytes);
    *buffer = (struct strbuf){0};
}
