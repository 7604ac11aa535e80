/* The format is that of NEP 1: a magic string, a version, the header's length, the header as a
 * Python dictionary, and the data. */
#include "spec/npy.h"

#include "protocol/elements.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/scan.h"
#include "util/strbuf.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define MAGIC "\x93NUMPY"
#define SPACE " \t\r\n"
#define IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

enum {
    MAGIC_BYTES = 6,
    LONGEST_HEADER = 1 << 20,
    HEADER_ALIGNMENT = 64,
    CHUNK_ELEMENTS = 4096
};

/* NumPy's letter for each class; 0 where it has none. */
static const char kinds[] = {[ELEMENT_SIGNED] = 'i',
                             [ELEMENT_UNSIGNED] = 'u',
                             [ELEMENT_FLOAT] = 'f',
                             [ELEMENT_COMPLEX] = 'c',
                             [ELEMENT_BOOL] = 'b'};

uint64_t shape_count(const struct shape *shape)
{
    uint64_t count = 1;
    for (size_t i = 0; i < shape->rank; i++)
        count = perflab_times(count, shape->sizes[i]);
    return count;
}

char *shape_text(const struct shape *shape)
{
    struct strbuf text = {0};
    strbuf_add(&text, "(");
    for (size_t i = 0; i < shape->rank; i++)
        strbuf_format(&text, "%s%" PRIu64, i ? ", " : "", shape->sizes[i]);
    strbuf_add(&text, shape->rank == 1 ? ",)" : ")");
    return strbuf_take(&text);
}

static struct shape squeezed(const struct shape *shape)
{
    struct shape rest = {0};
    for (size_t i = 0; i < shape->rank; i++)
        if (shape->sizes[i] != 1)
            rest.sizes[rest.rank++] = shape->sizes[i];
    return rest;
}

bool shapes_agree(const struct shape *a, const struct shape *b)
{
    const struct shape x = squeezed(a), y = squeezed(b);
    return x.rank == y.rank && memcmp(x.sizes, y.sizes, sizeof x.sizes) == 0;
}

/* What follows a key of the dictionary; "" if it has none. */
static const char *value_of(const char *dictionary, const char *key)
{
    for (const char *at = dictionary; (at = strstr(at, key)); at++) {
        const char *end = at + strlen(key);
        if (at > dictionary && is_one_of(at[-1], "'\"") && *end == at[-1] &&
            end[1 + strspn(end + 1, SPACE)] == ':')
            return end + 1 + strspn(end + 1, SPACE ":");
    }
    return "";
}

static char *read_type(const char *at, struct npy_header *header)
{
    if (*at == '[')
        return copy_text("it holds records; save each field as an array of its own");
    const size_t length = quoted_length(at);
    if (length < 3)
        return copy_text("its header names no type");
    const char order = at[1];
    const char *kind = at + 1 + is_one_of(order, "<>|=");
    char *end = NULL;
    const size_t bytes = strtoul(kind + 1, &end, 10);
    if (*kind == 'O')
        return copy_text("it holds pickled Python objects, which are never read; save an array of "
                         "numbers");
    header->is_byte_swapped = order == (IS_BIG_ENDIAN ? '<' : '>');
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i] && kinds[i] == *kind)
            header->type = type_of_class((enum element_class)i, bytes);
    if (header->type && end == at + length - 1)
        return NULL;
    return format_text(
        "its type is %.*s; save it as float16, float32, float64, complex64, complex128 or integers",
        (int)(length < 40 ? length : 40), at);
}

static char *read_shape(const char *at, struct shape *shape)
{
    if (*at != '(')
        return copy_text("its header gives no shape");
    for (at++; *(at += strspn(at, SPACE)) != ')';) {
        if (shape->rank == MAX_RANK)
            return format_text("it has more dimensions than the limit of %d", MAX_RANK);
        if (!is_one_of(*at, DIGITS))
            return copy_text("the shape in its header is garbled");
        char *end = NULL;
        shape->sizes[shape->rank++] = strtoull(at, &end, 10);
        /* Python 2 wrote 3L. */
        at = end + strspn(end, "L" SPACE);
        at += *at == ',';
    }
    return NULL;
}

static char *read_dictionary(const char *text, struct npy_header *header)
{
    char *why = read_type(value_of(text, "descr"), header);
    const char *order = value_of(text, "fortran_order");
    header->shape.is_column_major = starts_with(order, "True");
    if (!why && !header->shape.is_column_major && !starts_with(order, "False"))
        return copy_text("its header gives no order");
    return why ? why : read_shape(value_of(text, "shape"), &header->shape);
}

static char *check_length(FILE *file, const struct npy_header *header)
{
    const off_t start = ftello(file);
    const off_t end = fseeko(file, 0, SEEK_END) == 0 ? ftello(file) : -1;
    if (start < 0 || end < start || fseeko(file, start, SEEK_SET) != 0)
        return copy_text(strerror(errno));
    const uint64_t needed = perflab_times(shape_count(&header->shape), type_bytes(header->type));
    if ((uint64_t)(end - start) >= needed)
        return NULL;
    return format_text("it is cut short: it has %jd bytes of data, where its shape needs %" PRIu64,
                       (intmax_t)(end - start), needed);
}

char *npy_read_header(FILE *file, struct npy_header *header)
{
    *header = (struct npy_header){0};
    unsigned char start[MAGIC_BYTES + 2] = {0};
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return copy_text(start[0] == 0x80 ? "it is a pickle, which is never read; use numpy.save"
                         : memcmp(start, "PK", 2) == 0
                             ? "it is a .npz archive; save each array with numpy.save"
                             : "it is not a .npy file, as numpy.save writes");
    const int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return format_text("it has version %d of the format, and perflab reads 1 to 3", version);
    unsigned char digits[4] = {0};
    const bool has_length = fread(digits, version == 1 ? 2 : 4, 1, file) == 1;
    const size_t length = digits[0] | digits[1] << 8 | digits[2] << 16 | (size_t)digits[3] << 24;
    if (length > LONGEST_HEADER)
        return copy_text("its header is longer than any array of numbers needs");
    char *text = allocate_zeroed(length + 1, 1);
    char *why = has_length && fread(text, 1, length, file) == length
                    ? read_dictionary(text, header)
                    : copy_text("it is cut short, in its header");
    free(text);
    return why ? why : check_length(file, header);
}

char *npy_open(const char *path, FILE **file, struct npy_header *header)
{
    errno = 0;
    *file = is_file(path) ? fopen(path, "rbe") : NULL;
    if (!*file)
        return copy_text(errno ? strerror(errno) : "it is not an ordinary file");
    char *why = npy_read_header(*file, header);
    if (why) {
        fclose(*file);
        *file = NULL;
    }
    return why;
}

/* Goes through an array in the file's order, and keeps each element's place in the other one. */
struct transposer {
    size_t rank;
    uint64_t sizes[MAX_RANK], strides[MAX_RANK], indices[MAX_RANK]; /* the fastest first */
    uint64_t place;
};

static struct transposer transposer_for(const struct shape *shape, bool is_column_major)
{
    if (shape->is_column_major == is_column_major)
        return (struct transposer){.rank = 1, .sizes = {shape_count(shape)}, .strides = {1}};
    struct transposer transposer = {.rank = shape->rank};
    uint64_t stride = 1;
    for (size_t i = shape->rank; i-- > 0;) {
        transposer.sizes[i] = shape->sizes[shape->is_column_major ? i : shape->rank - 1 - i];
        transposer.strides[i] = stride;
        stride *= transposer.sizes[i];
    }
    return transposer;
}

static void advance(struct transposer *transposer)
{
    for (size_t i = 0; i < transposer->rank; i++) {
        transposer->place += transposer->strides[i];
        if (++transposer->indices[i] < transposer->sizes[i])
            return;
        transposer->place -= transposer->sizes[i] * transposer->strides[i];
        transposer->indices[i] = 0;
    }
}

static void swap_bytes(char *element, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        const char held = element[i];
        element[i] = element[size - 1 - i];
        element[size - 1 - i] = held;
    }
}

/* False if the value does not fit. Between 64-bit integers it must not pass through a double. */
static bool convert(const perflab_buffer *from, uint64_t index, perflab_buffer *to, uint64_t place)
{
    const size_t size = type_bytes(to->type);
    const char *element = (const char *)from->host + index * type_bytes(from->type);
    if (from->type == to->type || (is_wide_integer(from->type) && is_wide_integer(to->type))) {
        memcpy((char *)to->host + place * size, element, size);
        return from->type == to->type || ((const int64_t *)from->host)[index] >= 0;
    }
    const double value = perflab_get(from, index);
    if (!type_holds(to->type, value))
        return false;
    perflab_set(to, place, value);
    return true;
}

char *npy_read_data(FILE *file, const struct npy_header *header, bool is_column_major,
                    perflab_buffer *to)
{
    const uint64_t count = shape_count(&header->shape);
    const size_t lanes = (size_t)element_type(header->type)->lanes;
    const size_t size = type_bytes(header->type) / lanes;
    const perflab_buffer chunk = {.host = allocate_zeroed(CHUNK_ELEMENTS, lanes * size),
                                  .type = part_type(header->type)};
    struct transposer transposer = transposer_for(&header->shape, is_column_major);
    char *why = NULL;
    for (uint64_t done = 0; !why && done < count; done += CHUNK_ELEMENTS) {
        const size_t length = count - done < CHUNK_ELEMENTS ? count - done : CHUNK_ELEMENTS;
        if (fread(chunk.host, lanes * size, length, file) != length)
            why = copy_text("it is cut short");
        for (size_t i = 0; !why && i < lanes * length; i++) {
            if (header->is_byte_swapped)
                swap_bytes((char *)chunk.host + i * size, size);
            if (!convert(&chunk, i, to, lanes * transposer.place + i % lanes))
                why = format_text("its element %" PRIu64 " is %.17g, which %s cannot hold",
                                  done + i / lanes, perflab_get(&chunk, i), type_name(to->type));
            if (i % lanes == lanes - 1)
                advance(&transposer);
        }
    }
    free(chunk.host);
    return why;
}

static bool write_header(FILE *file, perflab_type type, const struct shape *shape)
{
    char *sizes = shape_text(shape);
    char *text = format_text("{'descr': '%c%c%zu', 'fortran_order': %s, 'shape': %s, }",
                             IS_BIG_ENDIAN ? '>' : '<', kinds[element_type(type)->type_class],
                             type_bytes(type), shape->is_column_major ? "True" : "False", sizes);
    const size_t start = MAGIC_BYTES + 4;
    const size_t length =
        ((start + strlen(text)) / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT - start;
    const bool written = fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, (int)(length & 0xff),
                                 (int)(length >> 8), (int)length - 1, text) > 0;
    free(text);
    free(sizes);
    return written;
}

bool npy_write(const char *path, const perflab_buffer *from, perflab_type type,
               const struct shape *shape)
{
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    const bool widens = !kinds[element_type(type)->type_class];
    bool written = write_header(file, widens ? PERFLAB_F32 : type, shape) &&
                   (widens || fwrite(from->host, 1, from->bytes, file) == from->bytes);
    for (uint64_t i = 0; written && widens && i < from->count; i++) {
        const float value = (float)perflab_get(from, i);
        written = fwrite_unlocked(&value, sizeof value, 1, file) == 1;
    }
    return fclose(file) == 0 && written;
}
