/* The keys of a [variant] section, for which its workload's are defaults. */
#include "spec/reader.h"

#include "ini/bounds.h"
#include "util/memory.h"
#include "util/quantity.h"

#include <stdlib.h>
#include <strings.h>

static void read_files(const struct reader *reader, struct variant_spec *variant)
{
    const char *value = reader->entry->value;
    const struct strings files =
        reader->entry->quoted ? (struct strings){(char **)&value, 1} : read_list(reader, value);
    variant->file_entry = reader->entry;
    for (size_t i = 0; i < files.count; i++) {
        const char *file = files.items[i];
        struct strings *list = is_header(file) ? &variant->headers : &variant->sources;
        if (is_header(file) || language_of(file))
            *ADD_TO(reader, list->items, list->count) = files.items[i];
        else
            (void)MISREAD(
                reader,
                "'%.200s' does not end in .cu, .cuh, .cl, .c, .cpp, .h, .f90, .f or .py; a "
                "header on the include path is written <NAME>",
                file);
    }
}

static void read_language(const struct reader *reader, struct variant_spec *variant)
{
    static char *names[] = {"c", "c++", "cuda", "fortran", "python"};
    const long index =
        strings_find_any_case(&(struct strings){names, COUNT_OF(names)}, reader->entry->value);
    if (index < 0)
        (void)MISREAD(reader, "is c, c++, cuda, fortran or python, not '%.80s'",
                      reader->entry->value);
    variant->language = (enum language)(LANGUAGE_C + index);
}

static void read_arrays(const struct reader *reader, struct variant_spec *variant)
{
    static char *names[] = {"numpy", "torch", "cupy", "jax"};
    const long index =
        strings_find_any_case(&(struct strings){names, COUNT_OF(names)}, reader->entry->value);
    if (index < 0)
        (void)MISREAD(reader, "is numpy, torch, cupy or jax, not '%.80s'", reader->entry->value);
    else
        variant->arrays = names[index];
}

static void read_python(const struct reader *reader, struct variant_spec *variant)
{
    variant->python = reader->entry->value;
}

static void read_statement(const struct reader *reader, struct variant_spec *variant)
{
    const char *key = reader->entry->key;
    variant->statements[statement_key_named(key, strlen(key))] = reader->entry;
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
    bool is_for_build;
} keys[] = {
    {"file", read_files, true},
    {"language", read_language, true},
    {"arrays", read_arrays, true},
    {"python", read_python, true},
    {"setup", read_statement, false},
    {"stage", read_statement, false},
    {"run", read_statement, false},
    {"collect", read_statement, false},
    {"teardown", read_statement, false},
    {"call", read_call, false},
    {"call.", read_call, false},
    {"zeroed", read_zeroed, false},
    {"unit", read_unit, false},
    {"tunable.", read_tunable, true},
    {"let.", read_own_let, false},
    {"defines", read_defines, true},
    {"symbol.", read_symbol, false},
    {"scratch.", read_scratch, false},
    {"require", read_require, false},
    {"compiler", read_compiler, true},
    {"flags", read_flags, true},
    {"libraries", read_libraries, true},
    {"threads-used", read_threads_used, false},
    {"judged-as", read_judged_as, false},
    {"folder", read_folder, false},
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

bool is_build_key(const char *key)
{
    return key_named(key) && key_named(key)->is_for_build;
}

static bool is_timed_key(const char *key)
{
    return text_equal(key, "run") || starts_with(key, "call");
}

void add_variant_keys(struct strings *names)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        strings_add(names, keys[i].name);
}

/* A variant's calls or `run` replace all others. */
bool is_replaced(const struct entry *entry, const struct section *own)
{
    for (size_t i = 0; i < own->entry_count; i++)
        if (strcasecmp(own->entries[i].key, entry->key) == 0 ||
            (is_timed_key(entry->key) && is_timed_key(own->entries[i].key)))
            return true;
    return false;
}

static const char *own_value(const struct section *own, const char *key)
{
    for (size_t i = 0; i < own->entry_count; i++)
        if (text_equal(own->entries[i].key, key))
            return own->entries[i].value;
    return "";
}

static bool has_own_source(const struct section *own)
{
    return language_of(own_value(own, "file")) && !is_header(own_value(own, "file"));
}

/* A workload may have variants in Python and in compiled languages, and its defaults are for those
 * that can use them. */
static bool suits_language(const struct entry *entry, const struct variant_key *key,
                           const struct section *own)
{
    const char *file = own_value(own, "file"), *language = own_value(own, "language");
    const bool is_python = *own_value(own, "arrays") || strcasecmp(language, "python") == 0 ||
                           language_of(file) == LANGUAGE_PYTHON;
    const bool is_python_file =
        key->read == read_files && language_of(entry->value) == LANGUAGE_PYTHON;
    const bool is_for_python =
        is_python_file || key->read == read_arrays || key->read == read_python ||
        (key->read == read_language && strcasecmp(entry->value, "python") == 0);
    const bool is_for_compiler = (key->is_for_build && key->read != read_tunable) ||
                                 key->read == read_call || key->read == read_symbol;
    return is_python ? is_for_python || !is_for_compiler : !is_for_python || !(*file || *language);
}

/* A variant's own source says what its language is. The workload's lets are found where they are.
 */
bool is_inherited(const struct entry *entry, const struct section *own, bool is_gpu)
{
    const struct variant_key *key = key_named(entry->key);
    return key && key->read != read_own_let && (key->read != read_symbol || is_gpu) &&
           !is_replaced(entry, own) && !(key->read == read_language && has_own_source(own)) &&
           suits_language(entry, key, own);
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
    if (reader->spec->problem)
        settle_kernelbench_variant(reader, variant);
    if (reader->diagnostics->raised == before)
        check_variant(reader, variant);
    refuse_clashing_names(reader, variant);
}

/* Files that only a GPU's compiler reads leave the statements in plain C. */
void read_host_code(struct reader *reader, const struct section *section)
{
    struct variant_spec code = {.name = "init and verify", .place = section->place, .folder = "."};
    const struct entry *end = section->entries + section->entry_count;
    for (reader->entry = section->entries; reader->entry < end; reader->entry++)
        if (is_host_key(reader->entry->key) && *reader->entry->value)
            read_statement(reader, &code);
    if (!has_statements(&code))
        return;
    const struct variant_spec bare = code;
    for (reader->entry = section->entries; reader->entry < end; reader->entry++)
        if (is_build_key(reader->entry->key))
            read_key(reader, &code);
    settle_language(reader, &code);
    if (code.language == LANGUAGE_OPENCL || insists_on_nvrtc(&code)) {
        code = bare;
        settle_language(reader, &code);
    }
    /* They write into the host's buffers, which the other frameworks cannot. */
    if (is_python(&code) && !text_equal(code.arrays, "torch"))
        code.arrays = "numpy";
    reader->spec->host_code = arena_take(&reader->spec->arena, 1, sizeof code);
    *reader->spec->host_code = code;
}
