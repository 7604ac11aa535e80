/* `explain`: the diagnosis, hot lines, kernels and counters of stored cases. */
#include "cli/command.h"
#include "ini/core_keys.h"
#include "present/explanation.h"
#include "present/side_by_side.h"
#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <string.h>
#include <strings.h>

static bool has_setting(const struct record *record, const char *setting)
{
    const char *value = strchr(setting, '=') + 1;
    char *key = format_text("%.*s", (int)(value - 1 - setting), setting);
    const struct field *field = record_field(record, key);
    const char *text = field                           ? field->text
                       : text_equal(key, "cache")      ? record->cache
                       : text_equal(key, TRANSFER_KEY) ? record->transfer_memory
                       : text_equal(key, "threads")    ? record->threads_setting
                                                       : NULL;
    free(key);
    double number = 0;
    return (text && strcasecmp(text, value) == 0) ||
           (field && !parse_real(value, &number) && number == field->number);
}

static bool is_named(const struct arguments *arguments, const char *option, const char *name)
{
    const struct strings *names = option_values(arguments, option);
    return names->count == 0 || strings_find_any_case(names, name) >= 0;
}

static bool is_chosen(const struct arguments *arguments, const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    const struct strings *settings = option_values(arguments, "case");
    bool chosen = outcome_is_ok(outcome) && is_named(arguments, "only", record->experiment) &&
                  is_named(arguments, "variant", record->variant);
    for (size_t i = 0; chosen && i < settings->count; i++)
        chosen = has_setting(record, settings->items[i]);
    return chosen;
}

/* Gives how many it has printed. */
static size_t explain_study(const struct arguments *arguments, const struct study *study,
                            bool takes_all)
{
    size_t count = 0;
    bool has_kernels = false;
    for (const struct study_part *part = study->parts; part < study->parts + study->part_count;
         part++) {
        const struct outcome_list usual = explained_cases(part);
        struct outcome_list printed = {0};
        for (size_t i = 0; i < part->outcome_count; i++) {
            const struct outcome *outcome = &part->outcomes[i];
            if (!is_chosen(arguments, outcome) || !(takes_all || outcome_is_among(outcome, &usual)))
                continue;
            fputs(count++ ? "\n" : "", stdout);
            print_explanation(stdout, outcome);
            has_kernels |= outcome_kernels(outcome)->count > 0;
            *APPEND(printed.items, printed.count) = outcome;
        }
        print_side_by_side(stdout, part, &printed);
        free(printed.items);
        free(usual.items);
    }
    if (has_kernels) {
        putchar('\n');
        print_wrapped(stdout, "", kernels_legend);
    }
    return count;
}

static enum exit_status run(const struct arguments *arguments)
{
    const struct strings *settings = option_values(arguments, "case");
    for (size_t i = 0; i < settings->count; i++) {
        if (!strchr(settings->items[i], '=')) {
            complain("--case takes KEY=VALUE, as in n=4096, not '%s'", settings->items[i]);
            return EXIT_BAD_INPUT;
        }
    }
    struct results *results = results_read_operand(arguments->operands.items[0]);
    if (!results)
        return EXIT_BAD_INPUT;
    struct study *study = study_new(results);
    const bool takes_all = option_value(arguments, "all") || settings->count;
    const bool is_narrowed =
        settings->count || option_value(arguments, "only") || option_value(arguments, "variant");
    const bool found = explain_study(arguments, study, takes_all) ||
                       (!takes_all && explain_study(arguments, study, true));
    if (!found && is_narrowed)
        complain("%s has no such case with a result; perflab show lists its cases",
                 results->folder);
    else if (!found)
        puts("There is nothing to explain: no case has a result.");
    study_free(study);
    results_free(results);
    return found || !is_narrowed ? EXIT_FINE : EXIT_BAD_INPUT;
}

const struct command explain_command = {
    .name = "explain",
    .operands = "DIR",
    .summary = "Say why cases are slow, with their hot lines, kernels and counters",
    .details = "It explains the cases that were profiled or that a verdict mentions, unless you\n"
               "give --case or --all. Two variants of one problem are also shown side by side.\n"
               "It reads the results folder, and runs nothing.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            {"only", "EXPERIMENT", "only the cases of this experiment", true},
            {"variant", "VARIANT", "only those of this variant", true},
            {"case", "KEY=VALUE", "every case with this value", true},
            {"all", NULL, "every case", false},
            {0},
        },
    .run = run,
};
