#include "worker/engines/engines.h"

#include "util/memory.h"
#include "worker/problem/kernels.h"

static struct case_facts facts_of(perflab_case *c)
{
    const struct problem *problem = problem_of(c);
    return (struct case_facts){.params = problem->params,
                               .derived = problem->derived,
                               .tuning = problem->tuning,
                               .device = problem->device,
                               .is_searching = problem->searching,
                               .can_be_moved = problem->can_be_moved};
}

static bool buffer_at(perflab_case *c, size_t index, struct declared_buffer *found)
{
    const struct problem *problem = problem_of(c);
    if (index >= problem->buffer_count)
        return false;
    struct buffer *buffer = problem->buffers[index];
    *found = (struct declared_buffer){buffer->name, buffer->role | buffer->flags, &buffer->seen};
    return true;
}

static void limit_answer(perflab_buffer *output, uint64_t count, const perflab_buffer *mask)
{
    ((struct buffer *)output)->answer_count = count;
    ((struct buffer *)output)->mask = mask;
}

static void explain(perflab_buffer *output, char *explanation)
{
    free(((struct buffer *)output)->explanation);
    ((struct buffer *)output)->explanation = explanation;
}

static perflab_status ask_for_fresh_worker(perflab_case *c)
{
    problem_of(c)->may_suit_fresh_worker = true;
    problem_stop(problem_of(c), STATUS_SKIPPED, "another variant's libraries are in the way");
    return PERFLAB_DECLINED;
}

static bool load_module(perflab_case *c, struct compiled *compiled)
{
    struct problem *problem = problem_of(c);
    problem->prepared.compiled = *compiled;
    *compiled = (struct compiled){0};
    return kernels_load_image(problem, problem->prepared.compiled.image);
}

static bool bind_memory(perflab_case *c, const char *symbol, struct span to,
                        const perflab_buffer *from)
{
    return kernels_bind_memory(problem_of(c), symbol, to, from);
}

static struct workbench bench = {.facts = facts_of,
                                 .buffer = buffer_at,
                                 .limit_answer = limit_answer,
                                 .explain = explain,
                                 .ask_for_fresh_worker = ask_for_fresh_worker,
                                 .load_module = load_module,
                                 .bind_memory = bind_memory};

const struct loaded_plugin *guests_adopt(const struct loaded_plugin *plugin, json_t *recipe)
{
    static struct loaded_plugin loaded;
    if (!(bench.recipe = recipe_decode(recipe)) || bench.recipe->is_whole == (plugin != NULL))
        return NULL;
    bench.recipe_message = json_incref(recipe);
    if (plugin)
        loaded = *plugin;
    else
        workload_describe(&bench, &loaded.plugin);
    for (size_t i = 0; i < bench.recipe->variant_count; i++)
        *APPEND(loaded.guests, loaded.guest_count) = guest_row(&bench.recipe->variants[i]);
    if (bench.recipe->reference) {
        *APPEND(loaded.guests, loaded.guest_count) = guest_row(bench.recipe->reference);
        loaded.reference = &loaded.guests[loaded.guest_count - 1];
    }
    return &loaded;
}

struct workload *guests_workload(const struct problem *problem)
{
    return problem->loaded->variant_count ? NULL : problem->c.problem;
}

bool guests_open(struct problem *problem, const perflab_variant *variant, const perflab_gpu *gpu,
                 enum guest_stage stage)
{
    return problem_check_status(
        problem,
        guest_open(&bench, &problem->c, variant->data, gpu, stage, &problem->prepared.guest),
        "compiling");
}

bool guests_load(struct problem *problem, const perflab_variant *variant)
{
    if (loader_is_guest(problem->loaded, variant))
        return guests_open(problem, variant, problem->c.gpu, GUEST_LOADED);
    return !(problem->can_be_moved && process_has_variant_libraries()) ||
           problem_check_status(problem, ask_for_fresh_worker(&problem->c), "loading");
}

const perflab_variant *guests_judge(const struct loaded_plugin *loaded,
                                    const perflab_variant *variant)
{
    if (!loaded->variant_count || !loader_is_guest(loaded, variant))
        return NULL;
    struct names known = {0};
    perflab_backend *backends = allocate_zeroed(loaded->variant_count, sizeof *backends);
    for (size_t i = 0; i < loaded->variant_count; i++) {
        names_add(&known, loaded->variants[i].name);
        backends[i] = loaded->variants[i].backend;
    }
    const long index = recipe_judge(variant->data, &known, backends);
    free(backends);
    names_free(&known);
    return &loaded->variants[index < 0 ? 0 : index];
}

bool guests_is_reference(const struct loaded_plugin *loaded, const perflab_variant *variant)
{
    if (!loaded->reference || !variant)
        return false;
    const struct recipe_variant *own = variant->data, *reference = loaded->reference->data;
    return text_equal(own->name, reference->name) && text_equal(own->folder, reference->folder);
}
