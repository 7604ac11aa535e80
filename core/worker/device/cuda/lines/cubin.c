/* A cubin is an ELF file with a section for each kernel, all at address 0, and two line tables: one
 * for the source and one for the PTX. */
#include "worker/device/cuda/lines/cubin.h"

#include "worker/device/cuda/lines/line_table.h"

#include <elf.h>
#include <string.h>

#define SOURCE_TABLE ".debug_line"
#define PTX_TABLE ".nv_debug_line_sass"
#define PTX_TEXT ".nv_debug_ptx_txt"

static size_t section_count(struct span cubin)
{
    const Elf64_Ehdr *header = cubin.data;
    const bool is_whole = cubin.bytes >= sizeof *header && !memcmp(header, ELFMAG, SELFMAG) &&
                          header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) <= cubin.bytes;
    return is_whole && header->e_shstrndx < header->e_shnum ? header->e_shnum : 0;
}

static Elf64_Shdr *sections_of(struct span cubin)
{
    return (Elf64_Shdr *)((char *)cubin.data + ((const Elf64_Ehdr *)cubin.data)->e_shoff);
}

static char *contents_of(struct span cubin, const Elf64_Shdr *section)
{
    return (char *)cubin.data + section->sh_offset;
}

static Elf64_Shdr *find_section(struct span cubin, const char *prefix, const char *rest)
{
    for (size_t i = 0; i < section_count(cubin); i++) {
        Elf64_Shdr *all = sections_of(cubin);
        const char *name =
            contents_of(cubin, &all[((const Elf64_Ehdr *)cubin.data)->e_shstrndx]) + all[i].sh_name;
        if (starts_with(name, prefix) && text_equal(name + strlen(prefix), rest))
            return &all[i];
    }
    return NULL;
}

bool cubin_has_lines(struct span cubin)
{
    return find_section(cubin, SOURCE_TABLE, "");
}

bool cubin_has_kernel(struct span cubin, const char *name)
{
    return find_section(cubin, ".text.", name);
}

/* A subroutine that has no rows in a table would take the last row of what stands before it. */
static void clear_inherited(struct span cubin, const Elf64_Shdr *text,
                            const struct source_place **places)
{
    const Elf64_Shdr *all = sections_of(cubin), *table = find_section(cubin, ".symtab", "");
    const size_t count = text->sh_size / INSTRUCTION_BYTES;
    for (size_t i = 0; table && i < table->sh_size / sizeof(Elf64_Sym); i++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)contents_of(cubin, table) + i;
        const size_t first = symbol->st_value / INSTRUCTION_BYTES;
        if (symbol->st_shndx != text - all || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
            !first || first >= count)
            continue;
        const struct source_place *inherited = places[first - 1];
        for (size_t at = first; at < count && places[at] == inherited; at++)
            places[at] = NULL;
    }
}

/* Only its relocations tell which rows of a table are the kernel's. */
static const struct source_place **read_table(struct span cubin, const char *name,
                                              const Elf64_Shdr *text, struct arena *arena)
{
    const Elf64_Shdr *all = sections_of(cubin), *table = find_section(cubin, name, "");
    struct table_anchor *anchors = NULL;
    size_t count = 0;
    for (const Elf64_Shdr *list = all; table && list < all + section_count(cubin); list++) {
        if ((list->sh_type != SHT_REL && list->sh_type != SHT_RELA) || list->sh_info != table - all)
            continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)contents_of(cubin, &all[list->sh_link]);
        const size_t bytes = list->sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
        for (size_t at = 0; at < list->sh_size; at += bytes) {
            Elf64_Rela entry = {0};
            memcpy(&entry, contents_of(cubin, list) + at, bytes);
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(entry.r_info)];
            if (symbol->st_shndx == text - all)
                *ARENA_APPEND(arena, anchors, count) = (struct table_anchor){
                    entry.r_offset, symbol->st_value + (uint64_t)entry.r_addend};
        }
    }
    const struct span rows = {table ? contents_of(cubin, table) : cubin.data,
                              table ? table->sh_size : 0};
    const struct source_place **places =
        line_table_read(rows, anchors, count, text->sh_size / INSTRUCTION_BYTES, arena);
    clear_inherited(cubin, text, places);
    return places;
}

/* Its lines end in NULs. */
static const char *read_ptx(struct span cubin, struct arena *arena)
{
    const Elf64_Shdr *section = find_section(cubin, PTX_TEXT, "");
    if (!section)
        return NULL;
    char *ptx = memcpy(arena_take(arena, section->sh_size + 1, 1), contents_of(cubin, section),
                       section->sh_size);
    for (char *end = ptx; (end = strchr(end, '\0')) < ptx + section->sh_size;)
        *end = '\n';
    return ptx;
}

bool cubin_read_kernel(struct span cubin, const char *name, struct arena *arena,
                       struct kernel_code *code)
{
    const Elf64_Shdr *text = find_section(cubin, ".text.", name);
    if (!text)
        return false;
    const struct source_place **in_source = read_table(cubin, SOURCE_TABLE, text, arena);
    const struct source_place **in_ptx = read_table(cubin, PTX_TABLE, text, arena);
    code->count = text->sh_size / INSTRUCTION_BYTES;
    code->instructions = arena_take(arena, code->count + 1, sizeof *code->instructions);
    for (size_t i = 0; i < code->count; i++) {
        struct gpu_instruction *one = &code->instructions[i];
        memcpy(one->words, contents_of(cubin, text) + i * INSTRUCTION_BYTES, INSTRUCTION_BYTES);
        one->place = in_source[i];
        one->ptx_line = in_ptx[i] ? in_ptx[i]->line : 0;
    }
    code->ptx = read_ptx(cubin, arena);
    return true;
}
