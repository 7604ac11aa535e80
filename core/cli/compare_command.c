/* `compare`: two results folders, or with --live two builds. */
#include "cli/compare_live.h"
#include "compare/changes.h"
#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

/* Leaves `share` alone if the option was not given. */
static bool read_share(const struct arguments *arguments, const char *option, double *share)
{
    const char *text = option_value(arguments, option);
    const char *problem = text ? parse_share(text, share) : NULL;
    if (problem)
        complain("--%s: '%s' %s", option, text, problem);
    return !problem;
}

static bool read_format(const char *text, enum compare_format *format)
{
    static char *names[] = {
        [COMPARE_TEXT] = "text", [COMPARE_MARKDOWN] = "markdown", [COMPARE_JSON] = "json"};
    const long found =
        strings_find_any_case(&(struct strings){names, COUNT_OF(names)}, text ? text : "text");
    if (found < 0)
        complain("there is no format '%s'; --format takes text, markdown or json", text);
    else
        *format = (enum compare_format)found;
    return found >= 0;
}

static bool options_suit_mode(const struct arguments *arguments)
{
    static const char *const live_only[] = {"only", "set", "device", "plugin-dir"};
    const bool live = option_value(arguments, "live") != NULL;
    if (live && option_value(arguments, "noise-floor")) {
        complain("--noise-floor is for results folders; --live measures the noise");
        return false;
    }
    for (size_t i = 0; !live && i < COUNT_OF(live_only); i++) {
        if (option_value(arguments, live_only[i])) {
            complain("--%s needs --live", live_only[i]);
            return false;
        }
    }
    return true;
}

static enum exit_status compare_results(const struct results *old_results,
                                        const struct results *new_results,
                                        struct thresholds thresholds, enum compare_format format)
{
    struct study *before = study_new(old_results);
    struct study *after = study_new(new_results);
    struct comparison comparison = compare_studies(before, after, thresholds);
    if (format == COMPARE_JSON)
        write_comparison_json(stdout, &comparison);
    else
        print_comparison((struct listing){stdout, format == COMPARE_MARKDOWN}, &comparison);
    const bool passes = comparison_passes(&comparison);
    comparison_free(&comparison);
    study_free(after);
    study_free(before);
    return passes ? EXIT_FINE : EXIT_CASE_FAILED;
}

static enum exit_status run_compare(const struct arguments *arguments)
{
    struct thresholds thresholds = default_thresholds;
    thresholds.allow_missing = option_value(arguments, "allow-missing") != NULL;
    enum compare_format format = COMPARE_TEXT;
    if (!options_suit_mode(arguments) || !read_format(option_value(arguments, "format"), &format) ||
        !read_share(arguments, "threshold", &thresholds.threshold) ||
        !read_share(arguments, "noise-floor", &thresholds.cpu_floor) ||
        !read_share(arguments, "noise-floor", &thresholds.gpu_floor))
        return EXIT_BAD_INPUT;
    char *const *folders = arguments->operands.items;
    const char *file = option_value(arguments, "live");
    if (file)
        return compare_live(&(struct live_request){.file = file,
                                                   .old_folder = folders[0],
                                                   .new_folder = folders[1],
                                                   .threshold = thresholds.threshold,
                                                   .allow_missing = thresholds.allow_missing,
                                                   .format = format,
                                                   .arguments = arguments});
    struct results *old_results = results_read(folders[0], NULL);
    struct results *new_results = results_read(folders[1], NULL);
    const enum exit_status status =
        old_results && new_results ? compare_results(old_results, new_results, thresholds, format)
                                   : EXIT_BAD_INPUT;
    results_free(new_results);
    results_free(old_results);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "OLD NEW",
    .summary = "Find regressions between two results folders, or two versions of the code",
    .details = "Exits 1 if a case is clearly slower by more than the threshold, if a case that\n"
               "was ok now fails or is missing, or if there is nothing to compare. With --live,\n"
               "OLD and NEW hold two versions of the sources, or two builds of a plugin, and\n"
               "perflab measures them alternately. Use that on a noisy machine.",
    .fewest_operands = 2,
    .most_operands = 2,
    .options =
        (const struct command_option[]){
            {"threshold", "PERCENT", "the largest slowdown that passes (default 5%)", false},
            {"allow-missing", NULL, "pass even if NEW lacks some cases", false},
            {"format", "FORMAT", "text (the default), markdown or json", false},
            {"noise-floor", "PERCENT",
             "the noise to assume with one round (default: CPU 10%, GPU 3%)", false},
            {"live", "FILE", "measure this experiment file with both versions", false},
            {"only", "EXPERIMENT", "with --live: just this experiment", true},
            {"set", "EXPERIMENT.KEY=VALUE", "with --live: override a key", true},
            {"device", "DEVICE", "with --live: just this device, as for run", false},
            {"plugin-dir", "DIR", "with --live: where other plugins are", true},
            {0},
        },
    .run = run_compare,
};
