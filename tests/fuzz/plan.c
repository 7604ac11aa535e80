/* Experiment files: a refusal has a message, and a plan's config text gives that plan again.
 * After the file may come a form feed, then options one a line: Q, C, G, O:NAME or an override. */
#include "replan.h"

#include "plan/values.h"

/* The plugin with a path parameter is offered only to inputs that cannot leave this folder. */
static const struct plugin_info *find_without_paths(void *context, const char *name)
{
    return text_equal(name, "one") ? NULL : find_sample(context, name);
}

static void require_same_case(const struct plan_case *a, const struct plan_case *b)
{
    const struct plugin_info *plugin = a->experiment->plugin;
    /* Each plan has its own tables for what its file declares. */
    REQUIRE(plugin->spec ? text_equal(a->variant->name, b->variant->name)
                         : a->variant == b->variant);
    REQUIRE(a->problem == b->problem && a->searched == b->searched);
    for (size_t slot = 0; slot < slot_count(plugin); slot++)
        REQUIRE(case_signature(a, &slot, 1) == case_signature(b, &slot, 1));
}

static void require_repeatable(const struct plan *plan)
{
    struct plan *again = plan_again(plan);
    size_t *shards = plan_shards(plan, 3), *shards_again = plan_shards(again, 3);
    for (size_t i = 0; i < plan->case_count; i++) {
        require_same_case(&plan->cases[i], &again->cases[i]);
        REQUIRE(shards[i] < 3 && shards[i] == shards_again[i]);
    }
    free(shards_again);
    free(shards);
    plan_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!is_file("data.txt"))
        REQUIRE(replace_file("data.txt", "", 0) && make_folders("elsewhere"));
    const uint8_t *feed = memchr(data, '\f', size);
    const size_t file_size = feed ? (size_t)(feed - data) : size;
    char *tail = input_as_text(data + file_size, size - file_size);
    struct strings options = strings_split(tail, "\f\n"), only = {0}, overrides = {0};
    struct plan_request request = sample_request();
    request.only = &only;
    request.overrides = &overrides;
    request.quick = strings_find(&options, "Q") >= 0;
    request.cpu_only = strings_find(&options, "C") >= 0;
    request.gpu_only = strings_find(&options, "G") >= 0 && !request.cpu_only;
    for (size_t i = 0; i < options.count; i++) {
        if (starts_with(options.items[i], "O:"))
            strings_add(&only, options.items[i] + 2);
        else if (options.items[i][1])
            strings_add(&overrides, options.items[i]);
    }
    if (memchr(data, '/', size))
        request.plugins.find = find_without_paths;
    struct diagnostics diagnostics = {0};
    struct plan *plan = plan_parse((const char *)data, file_size, &request, &diagnostics);
    REQUIRE(!plan == (diagnostics.count > 0));
    if (plan)
        require_repeatable(plan);
    plan_free(plan);
    free(diagnostics_take(&diagnostics));
    strings_free(&overrides);
    strings_free(&only);
    strings_free(&options);
    free(tail);
    return 0;
}
