/* The winners of a run, as an experiment file. */
#include "tuner/tuner.h"

#include "ini/document.h"
#include "plan/values.h"
#include "results/folder_files.h"
#include "tuner/history.h"
#include "util/memory.h"
#include "util/scan.h"

#include <inttypes.h>
#include <stdlib.h>

static void set_and_free(struct section *section, const char *key, char *value)
{
    section_set(section, key, value);
    free(value);
}

static void describe_winner(struct section *section, const struct plan_case *one,
                            const union value *values)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    section_set(section, "plugin", plugin->name);
    section_set(section, "variants", one->variant->name);
    for (size_t p = 0; p < plugin->param_count; p++) {
        const struct param_info *param = &plugin->params[p];
        if (one->variant->uses[p] && (param->tunable || one->experiment->is_set[p]))
            set_and_free(section, param->name,
                         param->type == PERFLAB_PATH ? quoted_copy(values[p].text)
                                                     : value_text(param, values[p]));
    }
    if (one->threads != ALL_THREADS && !one->variant->serial)
        set_and_free(section, "threads", case_threads_text(one));
    if (one->transfer_memory != TRANSFER_PINNED)
        section_set(section, TRANSFER_KEY, transfer_memory_names[one->transfer_memory]);
    section_set(section, "cache", one->hot ? "hot" : "cold");
    set_and_free(section, "seed", format_text("%" PRIu64, one->experiment->settings.seed));
    set_and_free(section, "timeout", format_text("%gs", one->experiment->settings.timeout));
}

/* Written even if every winner has failed since, because merge takes it as the mark of the end. */
bool tuner_write_winners(const struct tuner *tuner)
{
    const struct run *run = tuner->run;
    if (!tuner->any_winner)
        return true;
    struct document *document = allocate_zeroed(1, sizeof *document);
    for (size_t i = 0; i < run->plan->case_count; i++) {
        const struct plan_case *one = &run->plan->cases[i];
        const struct search_history *history = tuner->histories[i];
        if (!history || !history->has_winner || history->winner_failed)
            continue;
        struct space space;
        space_open_unlisted(&space, one);
        struct section *section = APPEND(document->experiments, document->experiment_count);
        /* The case's number keeps names apart, also between shards. */
        section->name = format_text("%s-%zu", one->experiment->name, i);
        describe_winner(section, one, space_values(&space, history->winner));
        space_close(&space);
    }
    char *code = document_code_text(run->plan->outline->document);
    char *experiments = document_text(document);
    char *text = format_text("%s%s", code, experiments);
    const bool written = folder_write(run->folder.path, WINNERS_FILE, text);
    free(text);
    free(experiments);
    free(code);
    document_free(document);
    return written;
}
