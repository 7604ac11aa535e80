/* A workload that names a KernelBench problem, and the variants that it brings. Only Python can
 * tell its buffers, so it has none until a worker declares them for one problem. */
#include "spec/reader.h"

#include "util/memory.h"

#include <strings.h>

static const struct {
    const char *name;
    enum model_role role;
} brought[] = {{"cpu/eager", MODEL_EAGER},
               {"cpu/compiled", MODEL_COMPILED},
               {"gpu/eager", MODEL_EAGER},
               {"gpu/compiled", MODEL_COMPILED}};

static bool is_python_file(const char *path)
{
    return text_equal(strrchr(path, '.'), ".py");
}

/* It stands for the statements that the adapter writes, and gives messages a line to name. */
static void take_role(const struct reader *reader, struct variant_spec *variant,
                      enum model_role role, const struct entry *origin)
{
    struct entry *statement = arena_take(&reader->spec->arena, 1, sizeof *statement);
    *statement = (struct entry){origin->key, "", origin->place, false};
    variant->statements[role == MODEL_INPUTS ? KEY_INIT : KEY_RUN] = statement;
    variant->model = role;
    variant->language = LANGUAGE_PYTHON;
    variant->arrays = "torch";
}

static struct variant_spec new_variant(const struct reader *reader, const char *name,
                                       enum model_role role)
{
    const struct workload_spec *spec = reader->spec;
    struct variant_spec variant = {.name = name,
                                   .place = spec->problem->place,
                                   .is_gpu = starts_with(name, "gpu/"),
                                   .folder = spec->folder};
    for (size_t i = 0; i < spec->sections[0].entry_count; i++)
        if (text_equal(spec->sections[0].entries[i].key, "python"))
            variant.python = spec->sections[0].entries[i].value;
    take_role(reader, &variant, role, spec->problem);
    return variant;
}

void check_kernelbench_keys(struct reader *reader)
{
    static const char *const allowed[] = {"problem", "param.", "let.",   "tolerance.", "flops",
                                          "items",   "bytes",  "python", "folder"};
    const struct section *section = &reader->spec->sections[0];
    for (size_t e = 0; e < section->entry_count; e++) {
        reader->entry = &section->entries[e];
        bool is_allowed = false;
        for (size_t i = 0; i < COUNT_OF(allowed); i++)
            is_allowed |= starts_with(reader->entry->key, allowed[i]);
        if (!is_allowed)
            (void)MISREAD(reader,
                          "has no place beside problem, whose file gives the data and the right "
                          "answer; a variant's key belongs in that variant's section");
    }
    reader->entry = reader->spec->problem;
    if (!is_python_file(reader->entry->value))
        (void)MISREAD(reader, "takes a .py file that defines Model, get_inputs and "
                              "get_init_inputs");
}

void settle_kernelbench_variant(const struct reader *reader, struct variant_spec *variant)
{
    const bool has_python_file =
        variant->sources.count && is_python_file(variant->sources.items[0]);
    if (has_python_file && !variant->arrays)
        variant->arrays = "torch";
    if (has_python_file && !variant->statements[KEY_RUN] && !variant->step_count &&
        text_equal(variant->arrays, "torch"))
        take_role(reader, variant, MODEL_SOLUTION, variant->file_entry);
}

void add_kernelbench_variants(const struct reader *reader)
{
    struct workload_spec *spec = reader->spec;
    struct variant_spec *all =
        arena_take(&spec->arena, spec->variant_count + COUNT_OF(brought) + 2, sizeof *all);
    spec->variants = memcpy(all, spec->variants, spec->variant_count * sizeof *all);
    for (size_t i = 0; i < COUNT_OF(brought); i++) {
        bool is_hidden = false;
        for (size_t own = 0; own < spec->variant_count; own++)
            is_hidden |= strcasecmp(all[own].name, brought[i].name) == 0;
        if (!is_hidden)
            all[spec->variant_count++] = new_variant(reader, brought[i].name, brought[i].role);
    }
    spec->reference = &all[spec->variant_count];
    *spec->reference = new_variant(reader, "Model", MODEL_REFERENCE);
    spec->host_code = spec->reference + 1;
    *spec->host_code = new_variant(reader, "get_inputs", MODEL_INPUTS);
}
