#include "worker/device/cuda/lines/ptx.h"

#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"
#define NAME LETTERS DIGITS "_$%"

struct reader {
    struct ptx_kernel *kernel;
    struct arena *arena;
    const char *counted; /* up to here the lines are */
    int line;
};

static const char *copy_range(struct reader *reader, const char *start, size_t length)
{
    return memcpy(arena_take(reader->arena, length + 1, 1), start, length);
}

/* Past a comment or a string, if one starts here. */
static const char *skip_text(const char *at)
{
    const char *end = at[0] == '"'                   ? strchr(at + 1, '"')
                      : at[0] == '/' && at[1] == '/' ? strchr(at, '\n')
                      : at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/")
                                                     : NULL;
    return !end ? at : end + (*end == '*' ? 2 : 1);
}

static const char *skip_space(const char *at)
{
    at += strspn(at, SPACE);
    return *at == '/' && skip_text(at) != at ? skip_space(skip_text(at)) : at;
}

/* The first of these characters that is code; or the end. */
static const char *find_any(const char *at, const char *wanted)
{
    while (*at && !strchr(wanted, *at))
        at = skip_text(at) != at ? skip_text(at) : at + 1;
    return at;
}

static const char *skip_braces(const char *at)
{
    for (int depth = 0; *(at = find_any(at, "{}")); at++)
        if ((depth += *at == '{' ? 1 : -1) == 0)
            return at + 1;
    return at;
}

bool ptx_has(const struct ptx_instruction *instruction, const char *part)
{
    const size_t length = strlen(part);
    for (const char *at = instruction->opcode; at; at = strchr(at, '.'), at += at != NULL)
        if (strncmp(at, part, length) == 0 && (!at[length] || is_one_of(at[length], ".:")))
            return true;
    return false;
}

/* From parts such as "v4" and "f32", "bf16x2" or "b128". */
static int bytes_of(const char *opcode)
{
    long bits = 0, count = 1;
    for (const char *at = opcode; (at = strchr(at, '.'));) {
        const size_t letters = strspn(++at, "bfsuv");
        char *end = NULL;
        const long number =
            letters && is_one_of(at[letters], DIGITS) ? strtol(at + letters, &end, 10) : 0;
        if (number && *at == 'v')
            count = number;
        else if (number)
            bits = *end == 'x' ? 2 * number : number;
    }
    return (int)(bits * count / 8);
}

static enum access_kind kind_of(const struct ptx_instruction *one)
{
    if (ptx_has(one, "param") || ptx_has(one, "const") || ptx_has(one, "bulk") ||
        strstr(one->opcode, "::cluster"))
        return ACCESS_NONE;
    if (starts_with(one->opcode, "ld.") || starts_with(one->opcode, "ldu.") ||
        starts_with(one->opcode, "st."))
        return ACCESS_PLAIN;
    if (starts_with(one->opcode, "atom.") || starts_with(one->opcode, "red."))
        return ACCESS_ATOMIC;
    if (starts_with(one->opcode, "cp.async.ca.") || starts_with(one->opcode, "cp.async.cg."))
        return ACCESS_COPY;
    return ptx_has(one, "ldmatrix") || ptx_has(one, "stmatrix") ? ACCESS_MATRIX : ACCESS_NONE;
}

static struct ptx_access access_of(struct reader *reader, const struct ptx_instruction *one)
{
    struct ptx_access access = {.kind = kind_of(one), .bytes = bytes_of(one->opcode), .lanes = 32};
    const char *address = (access.kind == ACCESS_COPY ? strrchr : strchr)(one->operands, '[');
    const char *end = address ? strchr(address, ']') : NULL;
    if (!access.kind || !end)
        return (struct ptx_access){0};
    access.space = ptx_has(one, "global")   ? SPACE_GLOBAL
                   : ptx_has(one, "shared") ? SPACE_SHARED
                   : ptx_has(one, "local")  ? SPACE_LOCAL
                                            : SPACE_GENERIC;
    if (access.kind == ACCESS_COPY)
        access.bytes = (int)strtol(end + strspn(end, "]," SPACE), NULL, 0);
    if (access.kind == ACCESS_MATRIX) {
        access.bytes = 16;
        access.lanes = ptx_has(one, "x4") ? 32 : ptx_has(one, "x2") ? 16 : 8;
    }
    address = skip_space(address + 1);
    const size_t length = strspn(address, NAME);
    access.base = copy_range(reader, address, length);
    access.offset = strtol(address + length + strspn(address + length, "+" SPACE), NULL, 0);
    return access.bytes > 0 && length ? access : (struct ptx_access){0};
}

static struct ptx_instruction *add_instruction(struct reader *reader, const char *at,
                                               const char *end)
{
    struct ptx_kernel *kernel = reader->kernel;
    for (; reader->counted < at; reader->counted++)
        reader->line += *reader->counted == '\n';
    struct ptx_instruction *one = ARENA_APPEND(reader->arena, kernel->instructions, kernel->count);
    *one = (struct ptx_instruction){
        .start = at, .guard = "", .line = reader->line, .block = kernel->block_count - 1};
    if (*at == '@') {
        at = skip_space(at + 1);
        one->guard = copy_range(reader, at, strspn(at, NAME "!"));
        at = skip_space(at + strlen(one->guard));
    }
    one->opcode = copy_range(reader, at, strspn(at, NAME ".:"));
    at = skip_space(at + strlen(one->opcode));
    one->operands = copy_range(reader, at, at < end ? (size_t)(end - at) : 0);
    one->access = access_of(reader, one);
    kernel->blocks[one->block].count++;
    kernel->blocks[one->block].polls |=
        ptx_has(one, "try_wait") || ptx_has(one, "test_wait") || ptx_has(one, "nanosleep");
    kernel->blocks[one->block].access_count += one->access.kind != ACCESS_NONE;
    return one;
}

static void add_block(struct reader *reader, const char *start, struct ptx_block block)
{
    struct ptx_kernel *kernel = reader->kernel;
    block.start = start;
    block.first = kernel->count;
    block.next[0] = block.next[1] = NO_BLOCK;
    *ARENA_APPEND(reader->arena, kernel->blocks, kernel->block_count) = block;
}

static bool is_jump(const struct ptx_instruction *one)
{
    return ptx_has(one, "bra") || ptx_has(one, "brx") || ptx_has(one, "ret") ||
           ptx_has(one, "exit");
}

static void link_blocks(struct ptx_kernel *kernel, size_t first, const struct map *labels)
{
    for (size_t b = first; b < kernel->block_count; b++) {
        struct ptx_block *block = &kernel->blocks[b];
        const struct ptx_instruction *last =
            block->count ? &kernel->instructions[block->first + block->count - 1] : NULL;
        const size_t *target = last && is_jump(last) ? map_get(labels, last->operands) : NULL;
        if (b + 1 < kernel->block_count && (!last || !is_jump(last) || *last->guard))
            block->next[0] = b + 1;
        if (target && *target < kernel->block_count)
            block->next[1] = *target;
    }
}

/* Inline assembly may use one label in several scopes. Its jumps are then all linked to the last.
 */
static const char *read_body(struct reader *reader, const char *at, bool is_kernel)
{
    struct ptx_kernel *kernel = reader->kernel;
    const size_t first = kernel->block_count;
    struct map labels = {0};
    add_block(reader, at + 1,
              (struct ptx_block){.starts_function = true, .is_in_kernel = is_kernel});
    bool is_ended = false;
    int depth = 1;
    for (at = skip_space(at + 1); *at && depth > 0; at = skip_space(at)) {
        const size_t length = strspn(at, NAME);
        const char *colon = skip_space(at + length);
        if (length && colon[0] == ':' && colon[1] != ':') {
            size_t *block = arena_take(reader->arena, 1, sizeof *block);
            *block = kernel->block_count;
            map_put(&labels, copy_range(reader, at, length), block);
            is_ended = true;
            at = colon + 1;
            continue;
        }
        if (is_ended && !is_one_of(*at, ".}")) {
            add_block(reader, at, (struct ptx_block){.is_in_kernel = is_kernel});
            is_ended = false;
        }
        if (is_one_of(*at, "{}")) {
            depth += *at++ == '{' ? 1 : -1;
            continue;
        }
        const char *end = find_any(at, ";");
        kernel->has_indirect_calls |=
            starts_with(at, ".callprototype") || starts_with(at, ".calltargets");
        if (!is_one_of(*at, ".;"))
            is_ended |= is_jump(add_instruction(reader, at, end));
        at = end + (*end != '\0');
    }
    link_blocks(kernel, first, &labels);
    map_free(&labels);
    return at;
}

/* The name is the first word that is no directive and no number. */
static void note_variable(struct reader *reader, const char *declaration)
{
    struct strings words = strings_split(declaration, SPACE "[");
    const bool is_in_memory =
        strings_find(&words, ".global") >= 0 || strings_find(&words, ".const") >= 0;
    for (size_t i = 0; is_in_memory && i < words.count; i++) {
        if (is_one_of(*words.items[i], "." DIGITS))
            continue;
        *ARENA_APPEND(reader->arena, reader->kernel->variables, reader->kernel->variable_count) =
            arena_copy(reader->arena, words.items[i]);
        break;
    }
    strings_free(&words);
}

static bool is_entry_of(const char *head, const char *name)
{
    const char *entry = strstr(head, ".entry");
    const char *own = entry ? skip_space(entry + strlen(".entry")) : "";
    return strspn(own, NAME) == strlen(name) && starts_with(own, name);
}

bool ptx_read_kernel(const char *text, const char *name, struct arena *arena,
                     struct ptx_kernel *kernel)
{
    const char *header = strstr(text, ".address_size");
    *kernel = (struct ptx_kernel){
        .text = text, .header_end = header ? strchr(header, '\n') : NULL, .entry = NO_BLOCK};
    struct reader reader = {kernel, arena, text, 1};
    for (const char *at = kernel->header_end; at && *(at = skip_space(at));) {
        const char *end = find_any(at, ";{=");
        const char *head = copy_range(&reader, at, (size_t)(end - at));
        if (*end != '{') {
            note_variable(&reader, head);
            end = find_any(end, ";");
            at = end + (*end != '\0');
        } else if (is_entry_of(head, name)) {
            kernel->entry = kernel->block_count;
            at = read_body(&reader, end, true);
        } else if (strstr(head, ".func")) {
            at = read_body(&reader, end, false);
        } else {
            const struct text_range range = {at, skip_braces(end)};
            *ARENA_APPEND(arena, kernel->omitted, kernel->omitted_count) = range;
            at = range.end;
        }
    }
    return kernel->entry != NO_BLOCK;
}
