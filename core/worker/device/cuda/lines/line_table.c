#include "worker/device/cuda/lines/line_table.h"

#include <dwarf.h>
#include <string.h>

enum {
    INLINED_CALL = 0x90, /* an extended opcode of NVIDIA's */
    NEWEST_VERSION = 4
};

struct cursor {
    const unsigned char *at, *end;
};

static uint64_t read_fixed(struct cursor *cursor, int bytes)
{
    uint64_t value = 0;
    for (int i = 0; i < bytes && cursor->at < cursor->end; i++)
        value |= (uint64_t)*cursor->at++ << 8 * i;
    return value;
}

static uint64_t read_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    int shift = 0;
    for (; (byte & 0x80) && shift < 64; shift += 7) {
        byte = read_fixed(cursor, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
}

/* The next so many bytes, as a cursor of their own. */
static struct cursor read_part(struct cursor *cursor, uint64_t bytes)
{
    const unsigned char *start = cursor->at;
    cursor->at = bytes < (uint64_t)(cursor->end - start) ? start + bytes : cursor->end;
    return (struct cursor){start, cursor->at};
}

static const char *read_name(struct cursor *cursor)
{
    const char *name = (const char *)cursor->at;
    const unsigned char *end = memchr(name, '\0', (size_t)(cursor->end - cursor->at));
    cursor->at = end ? end + 1 : cursor->end;
    return end ? name : "";
}

struct header {
    uint64_t instruction_length, line_range, opcode_base;
    int line_base;
    struct cursor operand_counts;
    struct source_place *files;
    size_t file_count;
};

static bool read_header(struct cursor *unit, struct arena *arena, struct header *header)
{
    const uint64_t version = read_fixed(unit, 2);
    struct cursor own = read_part(unit, read_fixed(unit, 4));
    *header = (struct header){.instruction_length = read_fixed(&own, 1)};
    read_part(&own, version < 4 ? 1 : 2);
    header->line_base = (int)(read_fixed(&own, 1) ^ 0x80) - 0x80;
    header->line_range = read_fixed(&own, 1);
    header->opcode_base = read_fixed(&own, 1);
    header->operand_counts = read_part(&own, header->opcode_base - 1);
    const char **folders = NULL;
    size_t folder_count = 0;
    for (const char *name = NULL; *(name = read_name(&own));)
        *ARENA_APPEND(arena, folders, folder_count) = name;
    for (const char *name = NULL; *(name = read_name(&own));) {
        const uint64_t folder = read_leb128(&own, false) - 1;
        read_leb128(&own, false);
        *ARENA_APPEND(arena, header->files, header->file_count) =
            (struct source_place){folder < folder_count && *name != '/'
                                      ? arena_format(arena, "%s/%s", folders[folder], name)
                                      : arena_copy(arena, name),
                                  .file_bytes = read_leb128(&own, false)};
    }
    return version <= NEWEST_VERSION && header->line_range;
}

struct reader {
    const unsigned char *table;
    const struct table_anchor *anchors;
    size_t anchor_count, instruction_count;
    const struct source_place **places;
    struct arena *arena;
};

/* The state of the table's machine, within one sequence of rows. */
struct sequence {
    bool is_of_kernel;
    uint64_t address, file, line, caller, last_address;
    const struct source_place **rows;
    size_t row_count;
};

/* A row holds up to the next, so of several at one address the last does, which is the innermost.
 */
static void add_row(const struct reader *reader, const struct header *header, struct sequence *own)
{
    if (!own->is_of_kernel)
        return;
    for (uint64_t i = own->last_address / INSTRUCTION_BYTES;
         own->row_count && i < own->address / INSTRUCTION_BYTES && i < reader->instruction_count;
         i++)
        reader->places[i] = own->rows[own->row_count - 1];
    struct source_place *row = arena_take(reader->arena, 1, sizeof *row);
    *row = own->file - 1 < header->file_count ? header->files[own->file - 1]
                                              : (struct source_place){.file = ""};
    row->line = (int)(own->line & INT32_MAX);
    row->caller = own->caller - 1 < own->row_count ? own->rows[own->caller - 1] : NULL;
    *ARENA_APPEND(reader->arena, own->rows, own->row_count) = row;
    own->last_address = own->address;
}

static void run_extended(const struct reader *reader, const struct header *header,
                         struct sequence *own, struct cursor operation)
{
    const uint64_t opcode = read_fixed(&operation, 1);
    if (opcode == DW_LNE_end_sequence) {
        add_row(reader, header, own);
        *own = (struct sequence){.file = 1, .line = 1};
    } else if (opcode == INLINED_CALL) {
        own->caller = read_leb128(&operation, false);
    }
    for (size_t i = 0; opcode == DW_LNE_set_address && i < reader->anchor_count; i++) {
        if (reader->anchors[i].offset == (size_t)(operation.at - reader->table)) {
            own->is_of_kernel = true;
            own->address = reader->anchors[i].address;
        }
    }
}

static void run_program(const struct reader *reader, const struct header *header,
                        struct cursor program)
{
    struct sequence own = {.file = 1, .line = 1};
    while (program.at < program.end) {
        const uint64_t opcode = read_fixed(&program, 1);
        if (opcode >= header->opcode_base) {
            own.address +=
                (opcode - header->opcode_base) / header->line_range * header->instruction_length;
            own.line +=
                (uint64_t)header->line_base + (opcode - header->opcode_base) % header->line_range;
            add_row(reader, header, &own);
        } else if (opcode == 0) {
            run_extended(reader, header, &own, read_part(&program, read_leb128(&program, false)));
        } else if (opcode == DW_LNS_copy) {
            add_row(reader, header, &own);
        } else if (opcode == DW_LNS_advance_pc) {
            own.address += read_leb128(&program, false) * header->instruction_length;
        } else if (opcode == DW_LNS_const_add_pc) {
            own.address +=
                (255 - header->opcode_base) / header->line_range * header->instruction_length;
        } else if (opcode == DW_LNS_fixed_advance_pc) {
            own.address += read_fixed(&program, 2);
        } else if (opcode == DW_LNS_advance_line) {
            own.line += read_leb128(&program, true);
        } else if (opcode == DW_LNS_set_file) {
            own.file = read_leb128(&program, false);
        } else {
            struct cursor counts = header->operand_counts;
            read_part(&counts, opcode - 1);
            for (uint64_t left = read_fixed(&counts, 1); left > 0; left--)
                read_leb128(&program, false);
        }
    }
}

const struct source_place **line_table_read(struct span table, const struct table_anchor *anchors,
                                            size_t anchor_count, size_t instruction_count,
                                            struct arena *arena)
{
    const struct reader reader = {table.data,
                                  anchors,
                                  anchor_count,
                                  instruction_count,
                                  arena_take(arena, instruction_count + 1, sizeof(void *)),
                                  arena};
    for (struct cursor all = {reader.table, reader.table + table.bytes}; all.at < all.end;) {
        struct cursor unit = read_part(&all, read_fixed(&all, 4));
        struct header header;
        if (read_header(&unit, arena, &header))
            run_program(&reader, &header, unit);
    }
    return reader.places;
}
