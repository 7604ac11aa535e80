#include "present/remarks.h"

#include "present/influence.h"
#include "present/wording.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/tally.h"

static void add_machine(struct strbuf *line, const struct host *host)
{
    strbuf_add(line, host->cpu.name);
    if (line->length && host->cpu.cores > 0)
        strbuf_format(line, ", %d core%s", host->cpu.cores, plural(host->cpu.cores));
    if (*host->gpu.name) {
        strbuf_separate(line, "; ");
        strbuf_add(line, host->gpu.name);
    }
}

struct strings machine_remarks(const struct study *study)
{
    /* A machine is described by an entry that used its GPU, if any did. */
    const size_t host_count = study->results->run.host_count;
    const struct host **hosts = allocate_zeroed(host_count, sizeof(struct host *));
    size_t used = 0;
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct record *record = study->outcomes[i].record;
        if (!record->host->json)
            continue;
        used += !hosts[record->machine];
        if (!hosts[record->machine] || (record->gpu && record->status == STATUS_OK))
            hosts[record->machine] = record->host;
    }
    struct strings lines = {0};
    for (size_t i = 0; i < host_count; i++) {
        if (!hosts[i])
            continue;
        struct strbuf machine = {0};
        struct strbuf line = {0};
        add_machine(&machine, hosts[i]);
        if (used > 1 && !*hosts[i]->hostname)
            strbuf_format(&line, "Machine %zu: %s", i, strbuf_text(&machine));
        else if (used > 1)
            strbuf_format(&line, "Machine %zu (%s): %s", i, hosts[i]->hostname,
                          strbuf_text(&machine));
        else
            strbuf_format(&line, "Measured on %s", strbuf_text(&machine));
        if (machine.length)
            names_take(&lines, &line);
        strbuf_free(&line);
        strbuf_free(&machine);
    }
    free(hosts);
    return lines;
}

struct strings run_remarks(const struct study *study)
{
    struct strings lines = {0};
    struct strbuf line = {0};
    const struct run_file *run = &study->results->run;
    if (run->is_shard) {
        strbuf_format(&line, "This is shard %lld of %lld; perflab merge joins the shards.",
                      run->shard.index, run->shard.count);
        names_take(&lines, &line);
    }
    if (study->missing_records) {
        strbuf_format(&line,
                      "This run is unfinished: it lacks %zu of its %lld records. perflab run "
                      "--resume finishes it.",
                      study->missing_records, run->case_count);
        names_take(&lines, &line);
    } else if (study->outcome_count == 0) {
        strings_add(&lines, "This folder holds no records.");
    }
    return lines;
}

static bool was_searched(const struct outcome *search, const char *tunable)
{
    bool has_axes = false;
    for (size_t i = 0; i < search->experiment->axis_count; i++) {
        const struct outline_axis *axis = &search->experiment->axes[i];
        if (axis->searched && strings_find(&axis->keys, tunable) >= 0)
            return true;
        has_axes |= axis->searched;
    }
    return !has_axes;
}

static void add_searched(struct strbuf *line, const struct fields *tuning,
                         const struct outcome *search)
{
    const char *separator = "";
    for (size_t i = 0; i < tuning->count; i++) {
        if (!was_searched(search, tuning->items[i].name))
            continue;
        strbuf_format(line, "%s%s=%s", separator,
                      outline_spelling(search->experiment, tuning->items[i].name),
                      tuning->items[i].text);
        separator = " ";
    }
}

static void add_winner(struct strbuf *line, const struct outcome *outcome)
{
    const struct search_summary *search = outcome->record->search;
    add_variant(line, outcome);
    add_settings(line, outcome->record);
    strbuf_add(line, ": ");
    add_searched(line, &outcome->record->tuning, outcome);
    const double tried = search && search->tried > 0 ? search->tried : (double)outcome->trial_count;
    strbuf_format(line, " wins%s, of %.0f tried",
                  search && text_equal(search->objective, "energy") ? " on energy" : "", tried);
    if (search && search->space > tried)
        strbuf_format(line, " among %.0f", search->space);
    struct strings ties = {0};
    for (size_t i = 0; search && i < search->tie_count; i++) {
        struct strbuf tie = {0};
        add_searched(&tie, &search->ties[i], outcome);
        names_take(&ties, &tie);
    }
    if (ties.count)
        strbuf_add(line, "; it ties with ");
    add_some(line, &ties, ", ");
    strings_free(&ties);
}

/* The trials that are ok are unranked only if they are suspect. */
static void add_unranked(struct strings *lines, const struct study_part *part,
                         enum case_status status)
{
    const struct record *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < part->outcome_count; i++) {
        for (size_t t = 0; t < part->outcomes[i].trial_count; t++) {
            const struct record *trial = part->outcomes[i].trials[t];
            if (trial->status == status && (status != STATUS_OK || trial->suspect) && count++ == 0)
                first = trial;
        }
    }
    if (!first)
        return;
    struct strbuf line = {0};
    strbuf_format(&line, "%zu configuration%s not ranked (%s)%s %s ", count, plural((double)count),
                  first->suspect ? "suspect" : status_name(status), count > 1 ? ", such as" : ":",
                  first->variant);
    add_fields(&line, &first->tuning);
    if (first->suspect)
        add_suspicions(&line, &first->warnings);
    else if (*first->message)
        strbuf_format(&line, ": %s", first->message);
    names_take(lines, &line);
}

struct strings tuning_remarks(const struct study_part *part)
{
    struct strings lines = {0};
    for (size_t i = 0; i < part->outcome_count; i++) {
        const struct outcome *outcome = &part->outcomes[i];
        if (!outcome_is_sound(outcome) || outcome->record->phase != PHASE_FINAL)
            continue;
        struct strbuf line = {0};
        add_winner(&line, outcome);
        names_take(&lines, &line);
        add_influences(&line, outcome);
        if (line.length)
            names_take(&lines, &line);
    }
    for (int status = STATUS_OK; status <= STATUS_SKIPPED; status++)
        add_unranked(&lines, part, (enum case_status)status);
    return lines;
}

struct strings failure_remarks(const struct study *study)
{
    struct strings lines = {0};
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct outcome *outcome = &study->outcomes[i];
        if (!status_failed(outcome->record->status))
            continue;
        struct strbuf line = {0};
        add_case(&line, outcome);
        if (outcome->record->search) {
            strbuf_add(&line, " tuned to ");
            add_searched(&line, &outcome->record->tuning, outcome);
        }
        add_reason(&line, outcome);
        names_take(&lines, &line);
    }
    for (size_t i = 0; i < study->results->run.host_count; i++)
        for (size_t k = 0; k < study->results->run.hosts[i]->failures.count; k++)
            strings_add(&lines, study->results->run.hosts[i]->failures.items[k]);
    return lines;
}

struct skip_group {
    const struct outcome *first;
    struct tally variants;
    bool all_gpu;
};

static void add_skip_group(struct strbuf *line, const struct skip_group *group, size_t count)
{
    if (count == 1) {
        add_case(line, group->first);
    } else if (group->all_gpu && group->variants.names.count > 2) {
        strbuf_format(line, "%zu GPU cases", count);
    } else {
        strbuf_format(line, "%zu cases of ", count);
        add_some(line, &group->variants.names, ", ");
    }
    const char *reason = group->first->record->message;
    strbuf_format(line, ": %s", *reason ? reason : "no reason was given");
}

struct strings skip_remarks(const struct study *study)
{
    struct tally reasons = {0};
    struct skip_group *groups = NULL;
    size_t count = 0;
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct record *record = study->outcomes[i].record;
        if (record->status != STATUS_SKIPPED)
            continue;
        const size_t place = tally_add(&reasons, record->message);
        if (place >= count)
            *APPEND(groups, count) =
                (struct skip_group){.first = &study->outcomes[i], .all_gpu = true};
        groups[place].all_gpu &= record->gpu && record->host->gpu.is_true_gpu;
        if (reasons.counts[place] == 2)
            tally_add(&groups[place].variants, groups[place].first->record->variant);
        if (reasons.counts[place] >= 2)
            tally_add(&groups[place].variants, record->variant);
    }
    struct strings lines = {0};
    for (size_t i = 0; i < count; i++) {
        struct strbuf line = {0};
        add_skip_group(&line, &groups[i], reasons.counts[i]);
        names_take(&lines, &line);
        tally_free(&groups[i].variants);
    }
    free(groups);
    tally_free(&reasons);
    return lines;
}
