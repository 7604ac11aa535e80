#include "util/strbuf.h"

#include "util/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void phrase_add(struct phrase *phrase, const char *text)
{
    const size_t size = strlen(text) + 1;
    if (!phrase->bytes || phrase->length + size > phrase->capacity) {
        phrase->capacity = 2 * (phrase->length + size) + 64;
        char *larger = allocate_zeroed(phrase->capacity, 1);
        memcpy(larger, phrase_text(phrase), phrase->length);
        free(phrase->bytes);
        phrase->bytes = larger;
    }
    memcpy(phrase->bytes + phrase->length, text, size);
    phrase->length += size - 1;
}

void phrase_format(struct phrase *phrase, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    phrase_add(phrase, text);
    free(text);
}

void phrase_separate(struct phrase *phrase, const char *separator)
{
    if (phrase->length)
        phrase_add(phrase, separator);
}

const char *phrase_text(const struct phrase *phrase)
{
    return phrase->length ? phrase->bytes : "";
}

void phrase_clear(struct phrase *phrase)
{
    phrase->length = 0;
}

char *phrase_take(struct phrase *phrase)
{
    char *text = copy_text(phrase_text(phrase));
    phrase_free(phrase);
    return text;
}

void phrase_free(struct phrase *phrase)
{
    free(phrase->bytes);
    *phrase = (struct phrase){0};
}
