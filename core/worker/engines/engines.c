#include "worker/engines/engines.h"

#include "util/memory.h"
#include "worker/engines/workload.h"

const struct loaded_plugin *engines_add_sections(const struct loaded_plugin *plugin,
                                                 json_t *message)
{
    static struct loaded_plugin loaded;
    struct workload_spec *spec = spec_decode(message);
    if (!spec || spec->is_whole == (plugin != NULL))
        return NULL;
    loaded = plugin ? *plugin : (struct loaded_plugin){.plugin = workload_plugin(spec->name)};
    loaded.spec = spec;
    loaded.spec_message = json_incref(message);
    for (size_t i = 0; i < spec->variant_count; i++)
        *APPEND(loaded.ini_variants, loaded.ini_variant_count) =
            ini_variant_row(&spec->variants[i]);
    if (spec->reference) {
        *APPEND(loaded.ini_variants, loaded.ini_variant_count) = ini_variant_row(spec->reference);
        loaded.reference = &loaded.ini_variants[loaded.ini_variant_count - 1];
    }
    return &loaded;
}

static const struct engine *engine_of(const struct loaded_plugin *loaded,
                                      const perflab_variant *variant)
{
    for (size_t i = 0; i < loaded->ini_variant_count; i++)
        if (variant == &loaded->ini_variants[i])
            return ini_engine(variant->data);
    return &plugin_engine;
}

static const perflab_variant *oracle_of(const struct loaded_plugin *loaded,
                                        const perflab_variant *variant)
{
    if (!loaded->variant_count || engine_of(loaded, variant)->is_in_plugin)
        return NULL;
    struct strings known = {0};
    perflab_backend *written_for = allocate_zeroed(loaded->variant_count, sizeof *written_for);
    for (size_t i = 0; i < loaded->variant_count; i++) {
        strings_add(&known, loaded->variants[i].name);
        written_for[i] = loaded->variants[i].backend;
    }
    const long index = spec_oracle(variant->data, &known, written_for);
    free(written_for);
    strings_free(&known);
    return &loaded->variants[index < 0 ? 0 : index];
}

struct variant_choice variant_choice_of(const struct loaded_plugin *loaded,
                                        const perflab_variant *variant,
                                        const struct case_request *request)
{
    return (struct variant_choice){.variant = variant,
                                   .engine = engine_of(loaded, variant),
                                   .oracle = oracle_of(loaded, variant),
                                   .oracle_engine = &plugin_engine,
                                   .tuning = request->tuning,
                                   .threads = request->threads,
                                   .gpu = request->gpu,
                                   .searching = request->searching,
                                   .spills_below = request->spills_below};
}

bool is_reference_code(const struct loaded_plugin *loaded, const perflab_variant *variant)
{
    if (!loaded->reference || !variant)
        return false;
    const struct variant_spec *own = variant->data, *reference = loaded->reference->data;
    return text_equal(own->name, reference->name) && text_equal(own->folder, reference->folder);
}
