/* The keys of a [variant] section, for which its workload's are defaults. */
#include "spec/reader.h"

#include "ini/bounds.h"
#include "util/memory.h"
#include "util/quantity.h"

#include <stdlib.h>
#include <strings.h>

static const struct suffix {
    const char *text;
    enum language language;
    bool is_header;
} suffixes[] = {
    {".cu", LANGUAGE_CUDA, false},     {".cuh", LANGUAGE_CUDA, true},
    {".c", LANGUAGE_C, false},         {".h", LANGUAGE_NONE, true},
    {".cpp", LANGUAGE_CPP, false},     {".cc", LANGUAGE_CPP, false},
    {".cxx", LANGUAGE_CPP, false},     {".hpp", LANGUAGE_CPP, true},
    {".hh", LANGUAGE_CPP, true},       {".f90", LANGUAGE_FORTRAN, false},
    {".F90", LANGUAGE_FORTRAN, false}, {".f95", LANGUAGE_FORTRAN, false},
    {".f03", LANGUAGE_FORTRAN, false}, {".f08", LANGUAGE_FORTRAN, false},
    {".f", LANGUAGE_FORTRAN, false},   {".F", LANGUAGE_FORTRAN, false},
    {".for", LANGUAGE_FORTRAN, false}, {".cl", LANGUAGE_OPENCL, false},
};

static const struct suffix *suffix_of(const char *file)
{
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_equal(strrchr(file, '.'), suffixes[i].text))
            return &suffixes[i];
    return NULL;
}

enum language language_of(const char *file)
{
    return suffix_of(file) ? suffix_of(file)->language : LANGUAGE_NONE;
}

static void read_files(const struct reader *reader, struct variant_spec *variant)
{
    const char *value = reader->entry->value;
    const struct strings files =
        reader->entry->quoted ? (struct strings){(char **)&value, 1} : read_list(reader, value);
    variant->file_entry = reader->entry;
    for (size_t i = 0; i < files.count; i++) {
        const struct suffix *suffix = suffix_of(files.items[i]);
        struct strings *list = suffix && suffix->is_header ? &variant->headers : &variant->sources;
        if (suffix)
            *ADD_TO(reader, list->items, list->count) = files.items[i];
        else
            (void)MISREAD(reader,
                          "'%.200s' does not end in .cu, .cuh, .cl, .c, .cpp, .h, .f90 or .f",
                          files.items[i]);
    }
}

static void read_call(const struct reader *reader, struct variant_spec *variant)
{
    const char *digits = name_in_key(reader, "call");
    int64_t number = 0;
    if (digits && (digits[strspn(digits, DIGITS)] || parse_integer(digits, &number))) {
        (void)MISREAD(reader, "calls are numbered: call.1, call.2, ...");
        return;
    }
    const size_t raised = reader->diagnostics->raised;
    size_t at = variant->step_count;
    for (; at > 0; at--) {
        const struct entry *earlier = variant->steps[at - 1].entry;
        const char *dot = strchr(earlier->key, '.');
        const int64_t earlier_number = dot ? strtoll(dot + 1, NULL, 10) : 0;
        if (!dot || !digits || earlier_number == number)
            (void)MISREAD(reader,
                          "has no place beside %s on line %d; give each call its own number",
                          earlier->key, earlier->place.line);
        if (earlier_number <= number)
            break;
    }
    struct step step = {0};
    read_step(reader, &step);
    if (reader->diagnostics->raised != raised)
        return;
    ADD_TO(reader, variant->steps, variant->step_count);
    memmove(&variant->steps[at + 1], &variant->steps[at],
            (variant->step_count - 1 - at) * sizeof step);
    variant->steps[at] = step;
}

static void read_defines(const struct reader *reader, struct variant_spec *variant)
{
    const struct strings items = read_items(reader, reader->entry->value, "(");
    if (items.count > MAX_MACROS) {
        (void)MISREAD(reader, "has %zu macros, and the limit is %d", items.count, MAX_MACROS);
        return;
    }
    for (size_t i = 0; i < items.count; i++) {
        const char *item = items.items[i];
        const size_t length = strcspn(item, "=");
        const char *name = keep_text(reader, item, length);
        bool is_new = true;
        for (size_t m = 0; m < variant->macros.count; m++)
            is_new &= !text_equal(variant->macros.items[m].name, name);
        if (!is_identifier(name) || !is_new) {
            (void)MISREAD(reader, "'%.80s' %s", item,
                          is_new ? "is not NAME or NAME=EXPRESSION" : "is repeated");
            return;
        }
        *ADD_TO(reader, variant->macros.items, variant->macros.count) = (struct definition){
            name, read_expression(reader, item[length] ? skip_blanks(item + length + 1) : item)};
    }
}

static void read_zeroed(const struct reader *reader, struct variant_spec *variant)
{
    const struct strings names = read_list(reader, reader->entry->value);
    for (size_t i = 0; i < names.count; i++)
        *ADD_TO(reader, variant->zeroed.items, variant->zeroed.count) = (struct definition){
            names.items[i], read_lone_name(reader, names.items[i], "an output")};
}

static void read_symbol(const struct reader *reader, struct variant_spec *variant)
{
    const char *name = name_in_key(reader, "symbol");
    if (!is_one_of(*name, LETTERS "_") || name[strspn(name, NAME_CHARACTERS ":")])
        (void)MISREAD(reader, "'%.80s' is not the name of a variable", name);
    else if (!variant->is_gpu)
        (void)MISREAD(reader, "only a gpu/ variant has __constant__ and __device__ variables");
    *ADD_TO(reader, variant->symbols.items, variant->symbols.count) =
        (struct definition){name, read_lone_name(reader, reader->entry->value, "a buffer")};
}

static void read_scratch(const struct reader *reader, struct variant_spec *variant)
{
    struct buffer_spec scratch = {0};
    read_buffer(reader, &scratch, true);
    const struct strings names = read_items(reader, name_in_key(reader, "scratch"), "");
    for (size_t i = 0; i < names.count; i++)
        if (check_name(reader, scratch.name = names.items[i]))
            *ADD_TO(reader, variant->scratch.items, variant->scratch.count) = scratch;
}

static void read_tunable(const struct reader *reader, struct variant_spec *variant)
{
    read_named_value(reader, name_in_key(reader, "tunable"),
                     ADD_TO(reader, variant->tunables, variant->tunable_count));
}

static void read_own_let(const struct reader *reader, struct variant_spec *variant)
{
    read_let(reader, name_in_key(reader, "let"), &variant->lets);
}

static void read_unit(const struct reader *reader, struct variant_spec *variant)
{
    variant->unit = read_lone_name(reader, reader->entry->value, "a unit, such as f32");
}

static void read_require(const struct reader *reader, struct variant_spec *variant)
{
    variant->require = read_expression(reader, reader->entry->value);
}

static void read_compiler(const struct reader *reader, struct variant_spec *variant)
{
    if (reader->entry->quoted && strchr(reader->entry->value, '/'))
        *ADD_TO(reader, variant->compiler.items, variant->compiler.count) = reader->entry->value;
    else
        variant->compiler = read_words(reader, reader->entry->value);
}

static void read_flags(const struct reader *reader, struct variant_spec *variant)
{
    variant->flags = read_words(reader, reader->entry->value);
}

static void read_libraries(const struct reader *reader, struct variant_spec *variant)
{
    char *list = arena_copy(&reader->spec->arena, reader->entry->value);
    for (char *comma = list; (comma = strchr(comma, ','));)
        *comma = ' ';
    variant->libraries_entry = reader->entry;
    if (reader->entry->quoted && is_library_path(list))
        *ADD_TO(reader, variant->libraries.items, variant->libraries.count) = reader->entry->value;
    else
        variant->libraries = read_words(reader, list);
}

static void read_threads_used(const struct reader *reader, struct variant_spec *variant)
{
    const char *value = reader->entry->value;
    const bool is_one = strcasecmp(value, "one") == 0 || text_equal(value, "1");
    variant->is_serial = is_one && !variant->is_gpu;
    if (!is_one && strcasecmp(value, "all") != 0)
        (void)MISREAD(reader,
                      "is one, for serial code, or all; an experiment's threads sets a count");
}

static void read_judged_as(const struct reader *reader, struct variant_spec *variant)
{
    variant->judged_as = reader->entry;
    if (reader->spec->is_whole)
        (void)MISREAD(reader, "is for a plugin's workload; this one has tolerance.NAME");
}

static void read_folder(const struct reader *reader, struct variant_spec *variant)
{
    variant->folder = reader->entry->value;
}

static const struct variant_key {
    const char *name; /* ends in a dot if something follows it */
    void (*read)(const struct reader *reader, struct variant_spec *variant);
} keys[] = {
    {"file", read_files},
    {"call", read_call},
    {"call.", read_call},
    {"zeroed", read_zeroed},
    {"unit", read_unit},
    {"tunable.", read_tunable},
    {"let.", read_own_let},
    {"defines", read_defines},
    {"symbol.", read_symbol},
    {"scratch.", read_scratch},
    {"require", read_require},
    {"compiler", read_compiler},
    {"flags", read_flags},
    {"libraries", read_libraries},
    {"threads-used", read_threads_used},
    {"judged-as", read_judged_as},
    {"folder", read_folder},
};

static const struct variant_key *key_named(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strchr(keys[i].name, '.') ? starts_with(key, keys[i].name)
                                      : text_equal(key, keys[i].name))
            return &keys[i];
    return NULL;
}

bool is_variant_key(const char *key)
{
    return key_named(key);
}

void add_variant_keys(struct strings *names)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        strings_add(names, keys[i].name);
}

/* A variant's calls replace all of the workload's. The workload's lets are found where they are. */
bool is_inherited(const struct entry *entry, const struct section *own, bool is_gpu)
{
    const struct variant_key *key = key_named(entry->key);
    if (!key || key->read == read_own_let || (key->read == read_symbol && !is_gpu))
        return false;
    for (size_t i = 0; i < own->entry_count; i++)
        if (strcasecmp(own->entries[i].key, entry->key) == 0 ||
            (key->read == read_call && starts_with(own->entries[i].key, "call")))
            return false;
    return true;
}

static void read_key(const struct reader *reader, struct variant_spec *variant)
{
    const struct variant_key *key = key_named(reader->entry->key);
    const struct variant_spec before = *variant;
    const size_t raised = reader->diagnostics->raised;
    if (!key) {
        struct strings known = {0};
        add_variant_keys(&known);
        refuse_key(reader, &known);
        strings_free(&known);
    } else if (*reader->entry->value || strchr(key->name, '.')) {
        /* An empty value only takes the workload's default away. */
        key->read(reader, variant);
    }
    if (was_misread(reader, raised))
        *variant = before;
}

static enum language language_of_headers(const struct variant_spec *variant)
{
    enum language language = variant->is_gpu ? LANGUAGE_CUDA : LANGUAGE_C;
    bool is_cpp = variant->compiler.count && strstr(variant->compiler.items[0], "++");
    for (size_t i = 0; i < variant->step_count; i++)
        is_cpp |= variant->steps[i].is_template ||
                  strrchr(variant->steps[i].callee, ':') > variant->steps[i].callee + 1;
    language = is_cpp && language == LANGUAGE_C ? LANGUAGE_CPP : language;
    for (size_t i = 0; i < variant->headers.count; i++)
        if (language_of(variant->headers.items[i]) > language)
            language = language_of(variant->headers.items[i]);
    return language;
}

static void check_opencl_step(const struct reader *reader, const struct step *step)
{
    if (step->kind == STEP_FUNCTION)
        (void)MISREAD(reader, "a .cl file has only kernels: write %.80s<<<GRID, BLOCK>>>(...)",
                      step->callee);
    else if (step->is_template)
        (void)MISREAD(reader, "OpenCL C has no templates; give the kernel macros with defines");
    else if (step->shared_bytes)
        (void)MISREAD(reader, "OpenCL takes dynamic local memory as an argument: give the __local "
                              "pointer its number of bytes");
    else if (step->cluster.along[0] || step->is_cooperative)
        (void)MISREAD(reader, "OpenCL has neither clusters nor cooperative launches");
}

static void check_opencl_variant(const struct reader *reader, const struct variant_spec *variant)
{
    size_t opencl_sources = 0;
    for (size_t i = 0; i < variant->sources.count; i++)
        opencl_sources += language_of(variant->sources.items[i]) == LANGUAGE_OPENCL;
    const char *fault =
        opencl_sources < variant->sources.count ? "no source in another language"
        : variant->compiler.count
            ? "no compiler but the driver's (an empty compiler = takes a workload's away)"
        : variant->libraries.count ? "no libraries (an empty libraries = takes a workload's away)"
        : variant->symbols.count   ? "no symbol; pass the buffer to a __constant pointer"
                                   : NULL;
    if (opencl_sources && fault)
        diagnose(reader->diagnostics, variant->place, NULL, "%s has a .cl file, so it can have %s",
                 variant->name, fault);
}

static void check_step(struct reader *reader, const struct variant_spec *variant,
                       const struct step *step)
{
    const enum language language = variant->language;
    reader->entry = step->entry;
    if (step->kind == STEP_KERNEL && !variant->is_gpu)
        (void)MISREAD(reader, "launches a kernel, which only a gpu/ variant can");
    else if (language == LANGUAGE_OPENCL)
        check_opencl_step(reader, step);
    else if (step->kind == STEP_KERNEL && language != LANGUAGE_CUDA)
        (void)MISREAD(reader,
                      "launches a kernel, so the first source must be a .cu file or a .cl file");
    else if (step->is_template && language != LANGUAGE_CUDA && language != LANGUAGE_CPP)
        (void)MISREAD(reader, "names a template, so the first source must be C++ or CUDA");
}

static void check_variant(struct reader *reader, struct variant_spec *variant)
{
    bool calls_code = false;
    for (size_t i = 0; i < variant->step_count; i++)
        calls_code |= variant->steps[i].kind != STEP_ZERO;
    if (!calls_code || variant->headers.count + variant->sources.count == 0) {
        diagnose(reader->diagnostics, variant->place, NULL, "%s needs %s", variant->name,
                 calls_code ? "a file, as in file = mine.cu"
                            : "a call, as in call = saxpy(n, 2, x, y)");
        return;
    }
    variant->language = variant->sources.count ? language_of(variant->sources.items[0])
                                               : language_of_headers(variant);
    /* These compilers take C for their own language. */
    const char *compiler = variant->compiler.count ? basename(variant->compiler.items[0]) : "";
    if (variant->language <= LANGUAGE_CPP &&
        (strstr(compiler, "++") || text_equal(compiler, "nvcc")))
        variant->language = strstr(compiler, "++") ? LANGUAGE_CPP : LANGUAGE_CUDA;
    for (size_t i = 0; i < variant->step_count; i++)
        check_step(reader, variant, &variant->steps[i]);
    check_opencl_variant(reader, variant);
}

/* It is read again for each variant. */
static bool default_fits(const struct reader *reader)
{
    const size_t count = reader->spec->variant_count;
    return strlen(reader->entry->value) * count <= MAX_DEFAULT_BYTES ||
           MISREAD(reader, "repeated for %zu variants, it exceeds the limit of %d MiB", count,
                   MAX_DEFAULT_BYTES >> 20);
}

void read_variant_section(struct reader *reader, const struct section *section,
                          const struct section *defaults, struct variant_spec *variant)
{
    const char *colon = strrchr(section->name, ':');
    *variant = (struct variant_spec){
        .name = colon ? colon + 1 : section->name, .place = section->place, .folder = "."};
    variant->is_gpu = starts_with(variant->name, "gpu/");
    const size_t before = reader->diagnostics->raised;
    for (size_t i = 0; i < defaults->entry_count; i++)
        if (is_inherited(reader->entry = &defaults->entries[i], section, variant->is_gpu) &&
            default_fits(reader))
            read_key(reader, variant);
    for (size_t i = 0; i < section->entry_count; i++) {
        reader->entry = &section->entries[i];
        read_key(reader, variant);
    }
    if (reader->diagnostics->raised == before)
        check_variant(reader, variant);
    refuse_clashing_names(reader, variant);
}
