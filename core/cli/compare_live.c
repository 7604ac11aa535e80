#include "cli/compare_live.h"

#include "cli/planning.h"
#include "compare/changes.h"
#include "present/grid.h"
#include "present/wording.h"
#include "run/paired_case.h"
#include "supervisor/case_json.h"
#include "supervisor/progress.h"
#include "supervisor/signals.h"
#include "util/json.h"
#include "util/map.h"
#include "util/memory.h"
#include "util/number_text.h"

#include <unistd.h>

struct build {
    const char *folder;
    struct catalog *catalog;
    struct plan *plan;
};

struct counts {
    size_t compared, slower, faster, inconclusive, broken, missing, left_out;
    bool files_changed;
    const char *change; /* of the last case, as JSON names it */
    struct interval ratio;
    json_t *cases;
};

static bool open_build(struct build *build, const struct live_request *request,
                       struct device_choice device, enum side side)
{
    struct strings folders = {0};
    strings_add(&folders, build->folder);
    const struct strings *others = option_values(request->arguments, "plugin-dir");
    for (size_t i = 0; i < others->count; i++)
        strings_add(&folders, others->items[i]);
    build->catalog = catalog_open(&folders);
    strings_free(&folders);
    char *old = realpath(request->old_folder, NULL), *new = realpath(request->new_folder, NULL);
    const struct live_folders live = {old ? old : request->old_folder,
                                      new ? new : request->new_folder, side == NEW};
    if (build->catalog)
        build->plan = plan_for_command(request->file, NULL, request->arguments, build->catalog,
                                       device, &live);
    free(old);
    free(new);
    if (build->catalog && !build->plan)
        complain("%s cannot be run with the code in %s", request->file, build->folder);
    return build->plan;
}

/* Otherwise the search path would quietly supply some other build of it. */
static bool holds_plugin(const struct build *build, const struct plan_case *one)
{
    if (one->variant->spec)
        return !one->variant->is_absent;
    char *path = format_text("%s/%s.so", build->folder, one->experiment->plugin->name);
    const bool found = is_file(path);
    free(path);
    return found;
}

static char *title_of(const struct plan_case *one)
{
    char *text = case_text(one);
    char *title = format_text("%s: %s%s", one->experiment->name, text,
                              one->searched ? " (default tuning)" : "");
    char *clean = clean_text(title);
    free(title);
    free(text);
    return clean;
}

static struct map index_cases(const struct build *build)
{
    struct map index = {0};
    for (size_t i = 0; i < build->plan->case_count; i++) {
        char *title = title_of(&build->plan->cases[i]);
        if (holds_plugin(build, &build->plan->cases[i]))
            map_put(&index, title, &build->plan->cases[i]);
        free(title);
    }
    return index;
}

static char *judge_pairs(const struct pairs *pairs, struct counts *counts)
{
    static const char *const marks[] = {[PAIRS_WITHIN] = "",
                                        [PAIRS_SLOWER] = ": SLOWER",
                                        [PAIRS_FASTER] = ": faster",
                                        [PAIRS_INCONCLUSIVE] = ": unclear"};
    static const char *const changes[] = {[PAIRS_WITHIN] = "same",
                                          [PAIRS_SLOWER] = "slower",
                                          [PAIRS_FASTER] = "faster",
                                          [PAIRS_INCONCLUSIVE] = "unclear"};
    counts->change = changes[pairs->verdict];
    counts->ratio = pairs->ratio;
    counts->compared++;
    counts->slower += pairs->verdict == PAIRS_SLOWER;
    counts->faster += pairs->verdict == PAIRS_FASTER;
    counts->inconclusive += pairs->verdict == PAIRS_INCONCLUSIVE;
    return format_text("%s -> %s, %+.1f%% (%+.1f%% to %+.1f%%, %zu pairs)%s",
                       si_text(pairs->old_seconds, "s").text, si_text(pairs->new_seconds, "s").text,
                       100 * (pairs->ratio.median - 1), 100 * (pairs->ratio.low - 1),
                       100 * (pairs->ratio.high - 1), pairs->count, marks[pairs->verdict]);
}

static char *describe_suspicion(const json_t *reply)
{
    struct strbuf text = {0};
    struct strings warnings = reply_warnings(reply);
    strbuf_add(&text, "BROKEN: was ok, now suspect");
    add_suspicions(&text, &warnings);
    strings_free(&warnings);
    return strbuf_take(&text);
}

static char *judge_paired_case(const struct paired_case *paired, struct counts *counts)
{
    const json_t *old_failure = paired->failures[OLD];
    const json_t *new_failure = paired->failures[NEW];
    if (!old_failure && !new_failure)
        return judge_pairs(&paired->pairs, counts);
    if (paired->cannot_share_gpu) {
        counts->missing++;
        return format_text("missing: the GPU cannot hold both versions at once (%s). It may be in "
                           "exclusive-process mode, or short of memory. Run each version "
                           "separately, and compare the results folders.",
                           reply_message(old_failure ? old_failure : new_failure));
    }
    if (!old_failure) {
        counts->broken++;
        counts->change = "broken";
        if (reply_is_suspect(new_failure))
            return describe_suspicion(new_failure);
        return format_text("BROKEN: was ok, now %s: %s", status_name(reply_status(new_failure)),
                           reply_message(new_failure));
    }
    counts->left_out++;
    counts->change = "fails";
    return format_text("not compared, because the old version has no time (old %s, new %s): %s",
                       status_name(reply_status(old_failure)),
                       new_failure ? status_name(reply_status(new_failure)) : "ok",
                       reply_message(old_failure));
}

/* Why two cases of one title are not the same problem, or NULL. */
static char *changed_default(const struct plan_case *old_case, const struct plan_case *new_case)
{
    const struct plugin_info *plugin = old_case->experiment->plugin;
    const struct plugin_info *new_plugin = new_case->experiment->plugin;
    char *why = NULL;
    for (size_t p = 0; !why && p < plugin->param_count; p++) {
        const struct param_info *param = &plugin->params[p];
        const long q = plugin_info_param(new_plugin, param->name);
        if (q < 0 || param->tunable || !old_case->variant->uses[p])
            continue;
        char *was = value_text(param, old_case->values[p]);
        char *is = value_text(&new_plugin->params[q], new_case->values[q]);
        if (!text_equal(was, is))
            why = format_text(
                "missing: the default of %s was %s and is now %s; set it in the experiment file",
                param_label(param), was, is);
        free(was);
        free(is);
    }
    return why;
}

static char *compare_case(const struct build *builds, struct paired_case *paired,
                          const struct plan_case *one, const struct plan_case *other,
                          struct counts *counts)
{
    counts->change = "missing";
    counts->ratio = (struct interval){NAN, NAN, NAN};
    char *lack = other ? changed_default(one, other) : format_text("missing");
    if (lack) {
        counts->missing++;
        return lack;
    }
    paired_case_measure(paired, one, other);
    counts->files_changed = !plan_files_unchanged(builds[OLD].plan, one) ||
                            !plan_files_unchanged(builds[NEW].plan, other);
    return counts->files_changed ? format_text("not compared") : judge_paired_case(paired, counts);
}

static void tell_case(enum compare_format format, struct counts *counts, const char *title,
                      const char *outcome)
{
    if (format == COMPARE_JSON) {
        json_t *ratio = json_object();
        put_number(ratio, "median", counts->ratio.median);
        put_number(ratio, "ci_low", counts->ratio.low);
        put_number(ratio, "ci_high", counts->ratio.high);
        json_array_append_new(counts->cases,
                              json_pack("{ss ss so so}", "case", title, "change", counts->change,
                                        "ratio", ratio, "message", json_clean_string(outcome)));
    } else if (format == COMPARE_MARKDOWN) {
        char *line = format_text("%s: %s", title, outcome), *clean = clean_text(line);
        list_item((struct listing){stdout, true}, clean);
        free(clean);
        free(line);
    } else {
        print_wrapped(stdout, "", title);
        print_wrapped(stdout, "    ", outcome);
    }
    fflush(stdout);
}

static struct counts compare_cases(const struct build *builds, const struct host *host,
                                   const struct live_request *request)
{
    const struct plan *plan = builds[OLD].plan;
    struct paired_case paired = {
        .host = host, .threshold = request->threshold, .random = {1, 2, getpid()}};
    struct counts counts = {.cases = json_array()};
    struct progress progress;
    struct map new_cases = index_cases(&builds[NEW]);
    progress_start(&progress, plan->case_count);
    for (; progress.done < plan->case_count && !counts.files_changed; progress.done++) {
        const struct plan_case *one = &plan->cases[progress.done];
        if (!holds_plugin(&builds[OLD], one))
            continue;
        char *title = title_of(one);
        const struct plan_case *other = map_get(&new_cases, title);
        if (progress.on_terminal)
            progress_show(&progress, "%s", title);
        char *outcome = compare_case(builds, &paired, one, other, &counts);
        progress_clear(&progress);
        tell_case(request->format, &counts, title, outcome);
        free(outcome);
        free(title);
    }
    paired_case_free(&paired);
    map_free(&new_cases);
    return counts;
}

static void print_summary(const struct counts *counts, const struct live_request *request,
                          bool fails)
{
    const struct {
        size_t count;
        const char *words;
    } totals[] = {{counts->slower, "slower"},
                  {counts->broken, "broken"},
                  {counts->missing, "missing"},
                  {counts->inconclusive, "unclear"},
                  {counts->faster, "faster"},
                  {counts->compared - counts->slower - counts->faster - counts->inconclusive,
                   "within the threshold"},
                  {counts->left_out, "not compared"}};
    struct strbuf list = {0}, text = {0};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        if (totals[i].count)
            strbuf_format(&list, "%s%zu %s", list.length ? ", " : "", totals[i].count,
                          totals[i].words);
    add_gate_result(&text, !fails, &list, request->threshold);
    if (counts->compared == 0)
        strbuf_add(&text, " No case could be timed in both versions.");
    list_paragraph((struct listing){stdout, request->format == COMPARE_MARKDOWN},
                   strbuf_text(&text));
    strbuf_free(&text);
    strbuf_free(&list);
}

static enum exit_status conclude(const struct counts *counts, const struct live_request *request)
{
    const bool fails = counts->slower || counts->broken || counts->compared == 0 ||
                       (counts->missing && !request->allow_missing);
    if (request->format == COMPARE_JSON) {
        json_t *whole = json_pack("{sb sf sO}", "passed", !fails, "threshold", request->threshold,
                                  "cases", counts->cases);
        json_dumpf(whole, stdout, JSON_INDENT(1) | JSON_USUAL_PRECISION);
        putchar('\n');
        json_decref(whole);
        return fails ? EXIT_CASE_FAILED : EXIT_FINE;
    }
    print_summary(counts, request, fails);
    return fails ? EXIT_CASE_FAILED : EXIT_FINE;
}

static enum exit_status compare_builds(const struct build *builds,
                                       const struct live_request *request,
                                       struct device_choice device)
{
    const struct plan *plan = builds[OLD].plan;
    bool has_plugin = false;
    for (size_t i = 0; i < plan->case_count; i++)
        has_plugin = has_plugin || holds_plugin(&builds[OLD], &plan->cases[i]);
    if (!has_plugin) {
        complain("%s has none of the source files or plugins that %s names", builds[OLD].folder,
                 request->file);
        return EXIT_BAD_INPUT;
    }
    struct host *host = host_describe(device, plan_backends(plan));
    if (!host)
        return EXIT_BAD_INPUT;
    const struct counts counts = compare_cases(builds, host, request);
    host_free(host);
    const enum exit_status status =
        counts.files_changed ? EXIT_CASE_FAILED : conclude(&counts, request);
    json_decref(counts.cases);
    return status;
}

enum exit_status compare_live(const struct live_request *request)
{
    struct device_choice device;
    struct build builds[SIDES] = {{.folder = request->old_folder}, {.folder = request->new_folder}};
    signals_exit_at_once();
    const bool ready = device_choice_read(option_value(request->arguments, "device"), &device) &&
                       open_build(&builds[OLD], request, device, OLD) &&
                       open_build(&builds[NEW], request, device, NEW);
    const enum exit_status status =
        ready ? compare_builds(builds, request, device) : EXIT_BAD_INPUT;
    for (enum side side = OLD; side < SIDES; side++) {
        plan_free(builds[side].plan);
        catalog_close(builds[side].catalog);
    }
    return status;
}
