/* libdw is opened and not linked, since it brings compression libraries that could shut out a
 * variant's own. No separate file of debugging information is looked for: that may use a network.
 */
#include "worker/profile/symbols.h"

#include "protocol/hot_lines.h"
#include "util/arena.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/map.h"
#include "util/memory.h"
#include "worker/device/device.h"
#include "worker/device/system_files.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

// clang-format off
#define LIBDW(X)                                                                                   \
    X(dwfl_begin) X(dwfl_end) X(dwfl_linux_proc_report) X(dwfl_linux_proc_find_elf)                \
    X(dwfl_report_end) X(dwfl_addrmodule) X(dwfl_module_info) X(dwfl_module_addrinfo)              \
    X(dwfl_module_getdwarf) X(dwarf_get_units) X(dwarf_haspc) X(dwarf_getsrc_die) X(dwarf_lineno)  \
    X(dwarf_linesrc) X(dwarf_child) X(dwarf_siblingof) X(dwarf_tag) X(dwarf_attr)                  \
    X(dwarf_formudata) X(dwarf_formstring) X(dwarf_getsrcfiles) X(dwarf_filesrc)                  \
    X(dwfl_module_getsymtab) X(dwfl_module_getsym)
// clang-format on

static struct {
    LIBDW(SYMBOL_MEMBER)
} dw;

struct symbols {
    Dwfl *process;
    Dwfl_Callbacks callbacks;
    const char *plugin, *experiment_file;
    struct map places;
    /* libdw reads a whole table for each name, and a framework's is huge. */
    struct function {
        uintptr_t start, size;
        const char *name;
    } * functions;
    size_t function_count;
    struct arena arena;
};

static int find_no_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
    (void)found;
    return -1;
}

/* NULL if there is no such file. */
static const char *real_path(struct symbols *symbols, const char *path)
{
    char *real = path ? realpath(path, NULL) : NULL;
    return real ? arena_adopt(&symbols->arena, real) : NULL;
}

struct symbols *symbols_open(const char *plugin, const char *experiment_file)
{
    if (!load_symbols(dlopen("libdw.so.1", RTLD_LAZY), LIBDW(SYMBOL_NAME), &dw))
        return NULL;
    struct symbols *symbols = allocate_zeroed(1, sizeof *symbols);
    symbols->plugin = real_path(symbols, plugin);
    symbols->experiment_file = experiment_file;
    symbols->callbacks =
        (Dwfl_Callbacks){.find_elf = dw.dwfl_linux_proc_find_elf, .find_debuginfo = find_no_file};
    symbols->process = memory_or_exit(dw.dwfl_begin(&symbols->callbacks));
    dw.dwfl_linux_proc_report(symbols->process, getpid());
    dw.dwfl_report_end(symbols->process, NULL, NULL);
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    dw.dwfl_end(symbols->process);
    map_free(&symbols->places);
    free(symbols->functions);
    arena_free(&symbols->arena);
    free(symbols);
}

/* One address in one compilation unit. */
struct lookup {
    struct symbols *symbols;
    Dwarf_Die unit;
    Dwarf_Addr address;
    struct code_place *place;
};

/* A plugin may have been built on another machine. Any other library counts as the user's only if
 * its source is here. */
static bool take_if_users(struct lookup *lookup, const char *file, int line)
{
    struct symbols *symbols = lookup->symbols;
    if (!file || line <= 0)
        return false;
    const char *folder =
        dw.dwarf_formstring(dw.dwarf_attr(&lookup->unit, DW_AT_comp_dir, &(Dwarf_Attribute){0}));
    if (*file != '/' && folder)
        file = arena_format(&symbols->arena, "%s/%s", folder, file);
    /* Statements name their file as the user did, which is not from the compiler's folder. */
    const char *own = symbols->experiment_file;
    if (own && strlen(file) >= strlen(own) && text_equal(file + strlen(file) - strlen(own), own))
        file = own;
    const char *real = real_path(symbols, file);
    if (real ? is_system_file(real) : !text_equal(lookup->place->library, symbols->plugin))
        return false;
    lookup->place->file = real ? real : file;
    lookup->place->line = line;
    return true;
}

static bool take_call_site(struct lookup *lookup, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0, line = 0;
    Dwarf_Files *files = NULL;
    return dw.dwarf_formudata(dw.dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) == 0 &&
           dw.dwarf_formudata(dw.dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) == 0 &&
           dw.dwarf_getsrcfiles(&lookup->unit, &files, NULL) == 0 &&
           take_if_users(lookup, dw.dwarf_filesrc(files, file, NULL, NULL), (int)line);
}

/* The innermost first. A function need not hold the address for one inside it to do so, as with the
 * body of an OpenMP region. */
static bool search_inlined(struct lookup *lookup, Dwarf_Die *scope)
{
    Dwarf_Die child;
    for (int end = dw.dwarf_child(scope, &child); !end; end = dw.dwarf_siblingof(&child, &child)) {
        const bool is_inlined = dw.dwarf_tag(&child) == DW_TAG_inlined_subroutine;
        if (is_inlined && dw.dwarf_haspc(&child, lookup->address) <= 0)
            continue;
        if (search_inlined(lookup, &child) || (is_inlined && take_call_site(lookup, &child)))
            return true;
    }
    return false;
}

/* The units are tried in turn, since clang writes no index of their addresses. */
static void find_line(struct symbols *symbols, Dwfl_Module *module, uintptr_t address,
                      struct code_place *place)
{
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = dw.dwfl_module_getdwarf(module, &bias);
    struct lookup lookup = {symbols, .address = address - bias, .place = place};
    for (Dwarf_CU *unit = NULL;
         dwarf && dw.dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &lookup.unit, NULL) == 0;) {
        if (dw.dwarf_haspc(&lookup.unit, lookup.address) <= 0)
            continue;
        Dwarf_Line *row = dw.dwarf_getsrc_die(&lookup.unit, lookup.address);
        int line = 0;
        dw.dwarf_lineno(row, &line);
        if (take_if_users(&lookup, dw.dwarf_linesrc(row, NULL, NULL), line) ||
            search_inlined(&lookup, &lookup.unit))
            return;
    }
}

/* libdw gives an address beyond a library's end to that library. */
static Dwfl_Module *module_at(struct symbols *symbols, uintptr_t address, const char **path)
{
    Dwfl_Module *module = dw.dwfl_addrmodule(symbols->process, address);
    Dwarf_Addr end = 0;
    *path = module ? dw.dwfl_module_info(module, NULL, NULL, &end, NULL, NULL, NULL, NULL) : "";
    *path = address < end ? *path : "";
    return address < end ? module : NULL;
}

const struct code_place *place_at(struct symbols *symbols, uintptr_t address)
{
    char key[24];
    snprintf(key, sizeof key, "%" PRIxPTR, address);
    struct code_place *place = map_get(&symbols->places, key);
    if (place)
        return place;
    place = arena_take(&symbols->arena, 1, sizeof *place);
    map_put(&symbols->places, key, place);
    Dwfl_Module *module = module_at(symbols, address, &place->library);
    if (module && !is_system_file(place->library))
        find_line(symbols, module, address, place);
    return place;
}

const char *function_at(struct symbols *symbols, uintptr_t address)
{
    for (size_t i = 0; i < symbols->function_count; i++)
        if (address - symbols->functions[i].start < symbols->functions[i].size)
            return symbols->functions[i].name;
    Dwfl_Module *module = module_at(symbols, address, &(const char *){0});
    GElf_Off offset = 0;
    GElf_Sym symbol = {0};
    const char *name =
        module ? dw.dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL)
               : NULL;
    /* In a stripped library the nearest name may be another function's. */
    const struct function found = name && offset < symbol.st_size
                                      ? (struct function){address - offset, symbol.st_size, name}
                                      : (struct function){address, 1, ""};
    *APPEND(symbols->functions, symbols->function_count) = found;
    return found.name;
}

bool library_mentions(struct symbols *symbols, uintptr_t address, const char *prefix)
{
    Dwfl_Module *module = module_at(symbols, address, &(const char *){0});
    for (int i = module ? dw.dwfl_module_getsymtab(module) : 0; --i > 0;) {
        const char *name = dw.dwfl_module_getsym(module, i, &(GElf_Sym){0}, NULL);
        if (name && starts_with(name, prefix))
            return true;
    }
    return false;
}

const char *text_at(struct symbols *symbols, const struct code_place *place)
{
    struct stat source, library;
    if (stat(place->file, &source) != 0 || stat(place->library, &library) != 0 ||
        !S_ISREG(source.st_mode) || seconds_elapsed(library.st_mtim, source.st_mtim) > 0)
        return "";
    char *all = read_file(place->file, LARGEST_SOURCE, NULL), *rest = all;
    char *line = NULL;
    for (int number = 0; number < place->line; number++)
        line = strsep(&rest, "\n");
    const char *text = hot_line_text(line ? line : "", &symbols->arena);
    free(all);
    return text;
}
