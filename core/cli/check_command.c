/* `check`: tests a plugin's variants at awkward sizes, or a file's at its smallest, and prints
 * what it finds. */
#include "cli/check_cases.h"
#include "cli/check_plan.h"
#include "cli/check_sanitize.h"
#include "cli/paragraph.h"
#include "cli/planning.h"
#include "protocol/warning_codes.h"
#include "supervisor/case_json.h"
#include "supervisor/signals.h"
#include "supervisor/worker_process.h"
#include "util/memory.h"

#include <stdio.h>

enum {
    MOST_SHOWN = 3
};

struct findings {
    size_t passed, suspect, failed, skipped;
    struct strings texts; /* the first few, each once */
    struct strings cases; /* where each text was first found, or "" */
};

/* `one` may be NULL. */
static void add_text(struct findings *findings, const struct plan_case *one, const char *text)
{
    if (strings_find(&findings->texts, text) >= 0)
        return;
    char *where = one ? case_text(one) : copy_text("");
    strings_add(&findings->texts, text);
    strings_add(&findings->cases, where);
    free(where);
}

static void add_finding(struct findings *findings, const struct plan_case *one, const char *kind,
                        const char *what)
{
    char *text = format_text("%s: %s", kind, what);
    add_text(findings, one, text);
    free(text);
}

/* A run can still time a variant with these warnings, but the plugin header forbids what they
 * report. What else makes a case suspect may be intended, as packing an input is. */
static bool is_forbidden(const char *warning)
{
    static const char *const forbidden[] = {WARNING_OTHER_STREAM, WARNING_SYNCHRONISES,
                                            WARNING_FP_MODE, WARNING_UNFINISHED,
                                            WARNING_READS_OUTSIDE};
    for (size_t i = 0; i < COUNT_OF(forbidden); i++)
        if (text_equal(warning, forbidden[i]))
            return true;
    return false;
}

static void add_warning(struct findings *findings, const struct plan_case *one, const char *warning)
{
    const char *explanation = warning_explanation(warning);
    const char *kind = is_forbidden(warning)            ? "not allowed"
                       : warning_makes_suspect(warning) ? "suspect"
                                                        : "warning";
    char *what = explanation ? format_text("%s: %s", warning, explanation) : copy_text(warning);
    add_finding(findings, one, kind, what);
    free(what);
}

static void note_reply(struct findings *findings, const struct plan_case *one, const json_t *reply)
{
    bool has_forbidden = false;
    struct strings warnings = reply_warnings(reply);
    for (size_t i = 0; i < warnings.count; i++) {
        has_forbidden |= is_forbidden(warnings.items[i]);
        add_warning(findings, one, warnings.items[i]);
    }
    strings_free(&warnings);
    if (reply_failed(reply) || has_forbidden)
        findings->failed++;
    else if (reply_is_suspect(reply))
        findings->suspect++;
    else if (reply_is_ok(reply))
        findings->passed++;
    else if (findings->skipped++ > 0)
        return;
    if (!reply_is_ok(reply))
        add_finding(findings, one, status_name(reply_status(reply)), reply_message(reply));
}

static void print_variant(const char *name, const struct findings *findings)
{
    const size_t count =
        findings->passed + findings->suspect + findings->failed + findings->skipped;
    if (count > 0)
        printf("%-20s %-8s %zu of %zu case%s passed\n", name,
               findings->failed    ? "FAILED"
               : findings->suspect ? "SUSPECT"
               : findings->passed  ? "ok"
                                   : "skipped",
               findings->passed, count, count == 1 ? "" : "s");
    for (size_t i = 0; i < findings->texts.count; i++) {
        print_paragraph(stdout, 4, "%s", findings->texts.items[i]);
        if (*findings->cases.items[i])
            print_item(stdout, 6, "case:", 12, "%s", findings->cases.items[i]);
    }
}

static enum exit_status print_findings(const struct plugin_info *plugin, struct findings *all,
                                       bool strict)
{
    struct findings total = {0};
    for (size_t v = 0; v < plugin->variant_count; v++) {
        struct findings *findings = &all[v];
        print_variant(plugin->variants[v].name, findings);
        total.passed += findings->passed;
        total.suspect += findings->suspect;
        total.failed += findings->failed;
        total.skipped += findings->skipped;
        strings_free(&findings->texts);
        strings_free(&findings->cases);
    }
    print_paragraph(
        stdout, 0, "%s %s: %zu case%s passed, %zu suspect, %zu failed, %zu skipped.", plugin->name,
        total.failed    ? "fails the check"
        : total.suspect ? "is suspect"
        : total.passed  ? "passes the check"
                        : "could not be checked",
        total.passed, total.passed == 1 ? "" : "s", total.suspect, total.failed, total.skipped);
    const bool fails = total.failed || (strict && total.suspect) || !(total.passed + total.suspect);
    return fails ? EXIT_CASE_FAILED : EXIT_FINE;
}

/* All of a variant's cases share one process, so what is found counts against one of them. */
static void sanitize(const struct checked_cases *cases, const struct plugin_info *plugin,
                     const struct host *host, bool is_demanded, struct findings *all)
{
    char *program = sanitizer_path();
    bool any = false;
    for (size_t v = 0; v < plugin->variant_count; v++) {
        size_t *right = all[v].passed ? &all[v].passed : &all[v].suspect;
        if (!plugin->variants[v].gpu || !backend_info(plugin->variants[v].backend)->has_profilers ||
            *right == 0)
            continue;
        any = true;
        const struct sanitizer_result result =
            program ? sanitize_variant(program, cases, host, &plugin->variants[v], is_demanded)
                    : (struct sanitizer_result){0};
        if (result.text && (result.is_fault || is_demanded)) {
            add_text(&all[v], NULL, result.text);
            all[v].failed++;
            --*right;
        } else if (result.text) {
            add_finding(&all[v], NULL, "warning: compute-sanitizer could not finish", result.text);
        }
        free(result.text);
    }
    if (any && !program)
        complain("compute-sanitizer is not installed, so the GPU variants were not checked for "
                 "data races");
    if (!any && is_demanded)
        complain(backend_info(host->gpu.backend)->has_profilers
                     ? "no GPU variant ran, so nothing was sanitized"
                     : "compute-sanitizer is for CUDA, so nothing was sanitized");
    free(program);
}

static bool sanitizer_options_are_valid(const struct arguments *arguments)
{
    if (!option_value(arguments, "sanitize"))
        return true;
    char *program = sanitizer_path();
    const bool are_valid = program && !option_value(arguments, "no-sanitize");
    if (!are_valid)
        complain(program
                     ? "--sanitize and --no-sanitize exclude each other"
                     : "--sanitize needs compute-sanitizer, from the CUDA toolkit, on the PATH");
    free(program);
    return are_valid;
}

static enum exit_status check_workload(const struct checked_cases *cases,
                                       const struct plugin_info *plugin, const struct host *host,
                                       const struct arguments *arguments)
{
    struct findings *all = allocate_zeroed(plugin->variant_count, sizeof *all);
    struct worker worker = {0};
    struct test_history history = {0};
    for (size_t i = 0; i < cases->count; i++) {
        const struct plan_case *one = cases->items[i].one;
        if (one->experiment->plugin != plugin)
            continue;
        struct findings *findings = &all[one->variant - plugin->variants];
        /* More of the same tells nothing, and each hang costs a whole timeout. */
        if (findings->failed >= MOST_SHOWN)
            continue;
        json_t *reply =
            host_ask(host, &worker, one,
                     case_request(REQUEST_AUDIT, host, one, cases->items[i].values), &history);
        note_reply(findings, one, reply);
        json_decref(reply);
    }
    worker_stop(&worker);
    test_history_free(&history);
    if (!option_value(arguments, "no-sanitize"))
        sanitize(cases, plugin, host, option_value(arguments, "sanitize"), all);
    const enum exit_status status = print_findings(plugin, all, option_value(arguments, "strict"));
    free(all);
    return status;
}

static enum exit_status check_cases(const struct plan *plan, bool only_smallest,
                                    struct device_choice device, const struct arguments *arguments)
{
    struct host *host = host_describe(device, plan_backends(plan));
    if (!host)
        return EXIT_BAD_INPUT;
    struct checked_cases cases = checked_cases_of(plan, only_smallest);
    struct strings checked = {0};
    enum exit_status status = EXIT_FINE;
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct plugin_info *plugin = plan->experiments[i].plugin;
        if (strings_find(&checked, plugin->name) >= 0)
            continue;
        strings_add(&checked, plugin->name);
        if (check_workload(&cases, plugin, host, arguments) != EXIT_FINE)
            status = EXIT_CASE_FAILED;
    }
    strings_free(&checked);
    checked_cases_free(&cases);
    host_free(host);
    return status;
}

/* A plugin of that very name comes first. */
static bool is_experiment_file(struct catalog *catalog, const char *operand)
{
    const char *suffix = strrchr(operand, '.');
    return !text_equal(suffix, ".so") && strings_find(catalog_source(catalog).names, operand) < 0 &&
           (text_equal(suffix, ".ini") || is_file(operand));
}

/* A path to a plugin's file stands for its name, with its folder searched first. */
static char *name_and_folder(const char *operand, struct strings *folders)
{
    const size_t length = strlen(operand);
    if (length <= 3 || !text_equal(operand + length - 3, ".so"))
        return copy_text(operand);
    const char *slash = strrchr(operand, '/');
    const char *file = slash ? slash + 1 : operand;
    char *folder = slash ? format_text("%.*s", (int)(file - operand), operand) : copy_text(".");
    strings_add(folders, folder);
    free(folder);
    return format_text("%.*s", (int)strlen(file) - 3, file);
}

static enum exit_status check(const struct arguments *arguments)
{
    struct device_choice device;
    if (!device_choice_read(option_value(arguments, "device"), &device) ||
        !sanitizer_options_are_valid(arguments))
        return EXIT_BAD_INPUT;
    signals_exit_at_once();
    struct strings folders = {0};
    char *name = name_and_folder(arguments->operands.items[0], &folders);
    const struct strings *given = option_values(arguments, "plugin-dir");
    for (size_t i = 0; i < given->count; i++)
        strings_add(&folders, given->items[i]);
    struct catalog *catalog = catalog_open(&folders);
    const char *operand = arguments->operands.items[0];
    const bool is_file = catalog && is_experiment_file(catalog, operand);
    const struct plugin_info *plugin = catalog && !is_file ? catalog_demand(catalog, name) : NULL;
    struct plan *plan =
        is_file ? plan_for_command(operand, NULL, arguments, catalog, device, NULL) : NULL;
    if (plugin) {
        const struct plan_request request = {.plugins = catalog_source(catalog),
                                             .overrides = option_values(arguments, "set"),
                                             .cpu_only = device.cpu_only,
                                             .gpu_only = device.gpu_only};
        plan = plan_for_check(plugin, &request);
    }
    const enum exit_status status =
        plan ? check_cases(plan, is_file, device, arguments) : EXIT_BAD_INPUT;
    plan_free(plan);
    catalog_close(catalog);
    strings_free(&folders);
    free(name);
    return status;
}

const struct command check_command = {
    .name = "check",
    .operands = "PLUGIN|FILE",
    .summary = "Test a workload's variants for mistakes, before you measure them",
    .details = "Runs every variant on real and modified inputs, and corrupts its output to confirm "
               "that verification notices. CUDA variants also run under compute-sanitizer, if it "
               "is installed. PLUGIN is a name or the path of a .so file, and is tested at small "
               "and awkward sizes. An INI FILE is tested at the smallest sizes of each experiment.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            {"set", "KEY=VALUE",
             "set a parameter or another key; with a FILE, write EXPERIMENT.KEY=VALUE", true},
            {"sanitize", NULL, "run every CUDA case under compute-sanitizer, not just a few",
             false},
            {"no-sanitize", NULL, "do not use compute-sanitizer", false},
            STRICT_OPTION,
            DEVICE_OPTION,
            PLUGIN_DIR_OPTION,
            {0},
        },
    .run = check,
};
