/* `race`: writes the experiment file for a KernelBench problem and its solutions, and runs it. */
#include "cli/run_command.h"

#include "ini/core_keys.h"
#include "ini/encoding.h"
#include "spec/workload_spec.h"
#include "supervisor/machine.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/scan.h"
#include "util/strbuf.h"

#include <stdint.h>
#include <stdlib.h>

#define EXPERIMENT "race"
#define NAME_LETTERS LETTERS DIGITS "_"

enum {
    LONGEST_NAME = 48
};

static bool are_python_files(const struct strings *paths)
{
    bool all = true;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        const char *why = language_of(path) != LANGUAGE_PYTHON ? "it is not a .py file"
                          : !is_file(path)                     ? "there is no such file"
                          : !is_plain_text(path)
                              ? "its name has a control character or is not UTF-8"
                              : NULL;
        if (why)
            complain("cannot use %s: %s", path, why);
        all &= !why;
    }
    return all;
}

/* The file's name without .py, with a number if `taken` has that already. */
static void add_name_of(struct strings *taken, const char *path)
{
    const char *file = basename(path);
    const size_t length = strlen(file) - strlen(".py");
    char *stem = format_text("%.*s", length < LONGEST_NAME ? (int)length : LONGEST_NAME, file);
    for (char *at = stem; *at; at++)
        *at = is_one_of(*at, NAME_LETTERS "-.+") ? *at : '_';
    char *name = copy_text(stem);
    for (int number = 2; !*name || has_any_case(taken, name); number++) {
        free(name);
        name = format_text("%s-%d", stem, number);
    }
    *APPEND(taken->items, taken->count) = name;
    free(stem);
}

static void add_path(struct strbuf *text, const char *key, const char *path)
{
    char *quoted = quoted_copy(path);
    strbuf_format(text, "%s = %s\n", key, quoted);
    free(quoted);
}

/* A tolerance is the workload's key, so it leaves the experiment's list. */
static void move_tolerances(struct strbuf *text, struct strings *overrides)
{
    size_t kept = 0;
    for (size_t i = 0; i < overrides->count; i++) {
        char *override = overrides->items[kept++] = overrides->items[i];
        if (starts_with(override, "tolerance.") && strchr(override, '=') &&
            is_plain_text(override)) {
            strbuf_format(text, "%s\n", override);
            free(override);
            kept--;
        }
    }
    overrides->count = kept;
}

/* --set may leave the experiment's name out, and a key that is not the core's is a parameter. Its
 * default is the first of its numbers. */
static void add_params(struct strbuf *text, const struct strings *overrides)
{
    struct strings declared = {0};
    for (char **override = overrides->items; override < overrides->items + overrides->count;
         override++) {
        if ((*override)[strcspn(*override, ".=")] == '=') {
            char *whole = format_text(EXPERIMENT ".%s", *override);
            free(*override);
            *override = whole;
        }
        const char *dot = strchr(*override, '.'), *equals = strchr(*override, '=');
        if (!equals || !is_plain_text(*override))
            continue;
        char *name = trimmed_copy(dot + 1, (size_t)(equals - dot - 1));
        const char *values = skip_blanks(equals + 1), *range = strstr(values, "..");
        size_t length = strcspn(values, is_one_of(*values, LETTERS "_") ? "" : "," BLANKS);
        length = range && range < values + length ? (size_t)(range - values) : length;
        if (!name[strspn(name, NAME_LETTERS)] && !core_key(name) && !is_reserved_word(name) &&
            !text_equal(name, TRANSFER_NAME) && !has_any_case(&declared, name))
            strbuf_format(text, "param.%s = %.*s\n", name, (int)length, values);
        strings_add(&declared, name);
        free(name);
    }
    strings_free(&declared);
}

/* The GPU if there is one, unless --device says otherwise. None after a complaint. */
static struct strings devices_for(const struct arguments *arguments)
{
    struct device_choice choice;
    if (!device_choice_read(option_value(arguments, "device"), &choice))
        return (struct strings){0};
    if (choice.cpu_only || choice.backends)
        return strings_split(choice.cpu_only ? "cpu" : choice.gpu_only ? "gpu" : "cpu gpu", " ");
    struct host *host = host_describe(choice, CUDA_BACKEND);
    if (host && !host->has_gpu)
        complain("running on the CPU, since there is no usable GPU: %s", host->gpu_problem);
    const struct strings devices = strings_split(!host ? "" : host->has_gpu ? "gpu" : "cpu", " ");
    host_free(host);
    return devices;
}

static char *experiment_text(const struct arguments *arguments, const struct strings *devices)
{
    const struct strings *paths = &arguments->operands;
    struct strings workload = {0}, names = strings_split("eager compiled", " ");
    const size_t first_solution = names.count;
    struct strbuf text = {0}, variants = {0};
    add_name_of(&workload, paths->items[0]);
    strbuf_format(&text, "[workload %s]\n", workload.items[0]);
    add_path(&text, "problem", paths->items[0]);
    struct strings *overrides = (struct strings *)option_values(arguments, "set");
    move_tolerances(&text, overrides);
    add_params(&text, overrides);
    for (size_t i = 1; i < paths->count; i++)
        add_name_of(&names, paths->items[i]);
    for (size_t d = 0; d < devices->count; d++) {
        for (size_t i = 0; i < names.count; i++) {
            strbuf_format(&variants, "%s/%s, ", devices->items[d], names.items[i]);
            if (i < first_solution)
                continue;
            strbuf_format(&text, "[variant %s/%s]\n", devices->items[d], names.items[i]);
            add_path(&text, "file", paths->items[1 + i - first_solution]);
        }
    }
    strbuf_format(&text,
                  "[experiment " EXPERIMENT "]\nplugin = %s\nvariants = %.*s\n"
                  "baseline = %s/eager\n" TRANSFER_KEY " = none\n",
                  workload.items[0], (int)variants.length - 2, strbuf_text(&variants),
                  devices->items[devices->count - 1]);
    strbuf_free(&variants);
    strings_free(&workload);
    strings_free(&names);
    return strbuf_take(&text);
}

static enum exit_status race(const struct arguments *arguments)
{
    if (!are_python_files(&arguments->operands))
        return EXIT_BAD_INPUT;
    struct strings devices = devices_for(arguments);
    char *text = devices.count ? experiment_text(arguments, &devices) : NULL;
    const enum exit_status status =
        text ? run_experiments(arguments, arguments->operands.items[0], text, "race")
             : EXIT_BAD_INPUT;
    free(text);
    strings_free(&devices);
    return status;
}

const struct command race_command = {
    .name = "race",
    .operands = "PROBLEM.py [SOLUTION.py]...",
    .summary = "Compare solutions of a KernelBench problem with PyTorch",
    .details = "Verifies and times each solution's ModelNew, eager PyTorch and torch.compile, on "
               "the GPU if there is one. --set NAME=VALUES replaces or sweeps a global variable of "
               "PROBLEM.py. The generated INI file is saved as config.ini in the results folder.",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .options = run_command_options,
    .run = race,
};
