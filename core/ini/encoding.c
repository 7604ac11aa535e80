#include "ini/encoding.h"

#include "util/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum encoding {
    UTF8,
    UTF16_LITTLE,
    UTF16_BIG
};

/* Without a byte-order mark, UTF-16 shows in the zero half of its first two characters. */
static enum encoding encoding_of(const unsigned char *bytes, size_t size)
{
    if (size < 2)
        return UTF8;
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (size >= 4 && bytes[0] && !bytes[1] && !bytes[3]))
        return UTF16_LITTLE;
    if ((bytes[0] == 0xfe && bytes[1] == 0xff) || (size >= 4 && !bytes[0] && bytes[1] && !bytes[2]))
        return UTF16_BIG;
    return UTF8;
}

static char *put_utf8(char *to, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    const int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(leads[following] | code >> 6 * following);
    for (int i = following - 1; i >= 0; i--)
        *to++ = (char)(0x80 | (code >> 6 * i & 0x3f));
    return to;
}

/* iconv would need gconv modules, which slim containers and compute nodes often lack.
 * Half a surrogate pair becomes invalid UTF-8, and is refused with its line. */
static size_t from_utf16(const unsigned char *bytes, size_t size, bool big, char *text)
{
    char *to = text;
    for (size_t i = 0; i + 1 < size; i += 2) {
        uint32_t code = (uint32_t)bytes[i + !big] << 8 | bytes[i + big];
        const uint32_t next =
            i + 3 < size ? (uint32_t)bytes[i + 2 + !big] << 8 | bytes[i + 2 + big] : 0;
        if ((code & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
            i += 2;
        }
        to = put_utf8(to, code);
    }
    return (size_t)(to - text);
}

/* Returns the line of the first NUL, or 0 if there is none. */
static int normalise_lines(char *text, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    char *to = text;
    int line = 1;
    for (const char *at = text; at < text + size; at++) {
        if (!*at)
            return line;
        if ((to == text || to[-1] == '\n') && starts_with(at, mark)) {
            at += strlen(mark) - 1; /* joined files have one in the middle */
        } else if (*at != '\r' || at[1] != '\n') {
            *to = *at == '\r' ? '\n' : *at;
            line += *to++ == '\n';
        }
    }
    *to = '\0';
    return 0;
}

char *decode_file(const char *bytes, size_t size, const char *file, struct diagnostics *diagnostics)
{
    const enum encoding encoding = encoding_of((const unsigned char *)bytes, size);
    if (encoding != UTF8 && size % 2) {
        diagnose(diagnostics, (struct place){file, 0}, NULL,
                 "starts as UTF-16, but ends in half a character");
        return NULL;
    }
    char *text = allocate_zeroed(size + size / 2 + 1, 1);
    if (encoding == UTF8)
        memcpy(text, bytes, size);
    else
        size = from_utf16((const unsigned char *)bytes, size, encoding == UTF16_BIG, text);
    const int line = normalise_lines(text, size);
    if (!line)
        return text;
    diagnose(diagnostics, (struct place){file, line}, NULL,
             "has a NUL byte; an experiment file is text, in UTF-8 or UTF-16");
    free(text);
    return NULL;
}

bool is_plain_text(const char *text)
{
    char *clean = clean_text(text);
    size_t i = 0;
    while (text[i] && (clean[i] == text[i] || text[i] == '\t'))
        i++;
    free(clean);
    return !text[i];
}
