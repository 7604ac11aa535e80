#include "ini/encoding.h"

#include "util/memory.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* NULL for UTF-8. Without a byte-order mark, UTF-16 shows in the zero half of its first two
 * characters. */
static const char *encoding_of(const unsigned char *bytes, size_t size)
{
    if (size < 2)
        return NULL;
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (size >= 4 && bytes[0] && !bytes[1] && !bytes[3]))
        return "UTF-16LE";
    if ((bytes[0] == 0xfe && bytes[1] == 0xff) || (size >= 4 && !bytes[0] && bytes[1] && !bytes[2]))
        return "UTF-16BE";
    return NULL;
}

/* False at a NUL. `line` is where it stopped. */
static bool normalise_lines(char *text, size_t size, int *line)
{
    static const char mark[] = "\xef\xbb\xbf";
    char *to = text;
    *line = 1;
    for (const char *at = text; at < text + size; at++) {
        if (!*at)
            return false;
        if ((to == text || to[-1] == '\n') && starts_with(at, mark)) {
            at += strlen(mark) - 1; /* joined files have one in the middle */
        } else if (*at != '\r' || at[1] != '\n') {
            *to = *at == '\r' ? '\n' : *at;
            *line += *to++ == '\n';
        }
    }
    *to = '\0';
    return true;
}

/* Sets `size` to that of the UTF-8. Returns 0 or an error number. */
static int convert(const char *encoding, const char *bytes, size_t *size, char *text, size_t room)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return ENOTSUP;
    char *from = (char *)bytes, *to = text;
    const int error = iconv(converter, &from, size, &to, &room) == (size_t)-1 ? errno : 0;
    iconv_close(converter);
    *size = (size_t)(to - text);
    return error;
}

char *decode_file(const char *bytes, size_t size, const char *file, struct diagnostics *diagnostics)
{
    const char *encoding = encoding_of((const unsigned char *)bytes, size);
    const size_t room = size + size / 2;
    char *text = allocate_zeroed(room + 1, 1);
    int error = 0, line = 0;
    if (encoding)
        error = convert(encoding, bytes, &size, text, room);
    else
        memcpy(text, bytes, size);
    const bool has_nul = !normalise_lines(text, size, &line);
    if (has_nul)
        diagnose(diagnostics, (struct place){file, line}, NULL,
                 "has a NUL byte; it must be text, in UTF-8 or UTF-16");
    else if (error == ENOTSUP)
        diagnose(diagnostics, (struct place){file, 0}, NULL,
                 "is UTF-16, which iconv cannot read on this system; save it as UTF-8");
    else if (error)
        diagnose(diagnostics, (struct place){file, line}, NULL,
                 "starts as UTF-16, but has half a character");
    else
        return text;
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
