/* .npy files: a refusal has a reason, and what is read can be written and read again unchanged. */
#include "fuzz.h"

#include "protocol/elements.h"
#include "spec/npy.h"
#include "util/files.h"
#include "util/memory.h"

static perflab_buffer room_for(const struct shape *shape, perflab_type type)
{
    const uint64_t count = shape_count(shape);
    return (perflab_buffer){.host = allocate_zeroed(count + 1, type_bytes(type)),
                            .count = count * (uint64_t)element_type(type)->lanes,
                            .bytes = count * type_bytes(type),
                            .type = part_type(type)};
}

static void require_round_trip(const perflab_buffer *data, perflab_type type,
                               const struct shape *shape)
{
    struct npy_header header;
    FILE *file = NULL;
    REQUIRE(npy_write("again.npy", data, type, shape) && !npy_open("again.npy", &file, &header));
    REQUIRE(shapes_agree(shape, &header.shape));
    perflab_buffer again = room_for(shape, type);
    REQUIRE(!npy_read_data(file, &header, shape->is_column_major, &again));
    for (uint64_t i = 0; i < data->count; i++) {
        const double was = perflab_get(data, i), is = perflab_get(&again, i);
        REQUIRE(was == is || (was != was && is != is));
    }
    free(again.host);
    fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct npy_header header;
    FILE *file = fopen("input.npy", "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
    char *why = npy_open("input.npy", &file, &header);
    REQUIRE(why ? *why && !file : file != NULL);
    if (!why) {
        REQUIRE(shape_count(&header.shape) * type_bytes(header.type) < size);
        const uint64_t choice = hash_bytes(0, data, size);
        struct shape shape = header.shape;
        shape.is_column_major = choice & 1;
        const perflab_type type = element_type(header.type)->lanes > 1
                                      ? PERFLAB_C64 + choice / 2 % 2
                                      : 1 + choice / 2 % PERFLAB_BOOL;
        perflab_buffer read = room_for(&shape, type);
        if (!(why = npy_read_data(file, &header, shape.is_column_major, &read)))
            require_round_trip(&read, type, &shape);
        free(read.host);
        fclose(file);
    }
    free(why);
    return 0;
}
