#include "ini/core_keys.h"

#include "ini/document.h"
#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Each returns NULL, or a phrase that says what is wrong with the text. */
typedef const char *setting_reader(const char *text, struct settings *settings);

static const char *read_seed(const char *text, struct settings *settings)
{
    int64_t seed = 0;
    const char *why = parse_integer(text, &seed);
    settings->seed = (uint64_t)seed;
    return why || settings->seed <= UINT64_C(1) << 53 ? why : "must be from 0 to 2^53";
}

static const char *read_time(const char *text, double *seconds)
{
    const char *why = parse_duration(text, seconds);
    return why || (*seconds > 0 && *seconds <= 3600e3) ? why : "must be above 0 and at most 1000h";
}

static const char *read_timeout(const char *text, struct settings *settings)
{
    return read_time(text, &settings->timeout);
}

static const char *read_max_time(const char *text, struct settings *settings)
{
    return read_time(text, &settings->max_time);
}

static const char *read_min_time(const char *text, struct settings *settings)
{
    return read_time(text, &settings->min_time);
}

static const char *read_max_noise(const char *text, struct settings *settings)
{
    return parse_share(text, &settings->max_noise);
}

static const char *read_min_samples(const char *text, struct settings *settings)
{
    int64_t count = 0;
    const char *why = parse_integer(text, &count);
    settings->min_samples = (int)count;
    return why || (count >= 1 && count <= 1000000) ? why : "must be from 1 to 1000000";
}

static const char *read_rounds(const char *text, struct settings *settings)
{
    int64_t count = 0;
    const char *why = parse_integer(text, &count);
    settings->rounds = (int)count;
    return why || (count >= 1 && count <= 1000) ? why : "must be from 1 to 1000";
}

static const char *read_max_memory(const char *text, struct settings *settings)
{
    int64_t bytes = 0;
    const char *why = parse_bytes(text, &bytes);
    settings->max_memory = (uint64_t)bytes;
    return why || bytes > 0 ? why : "must be above 0";
}

static long find_word(char **words, size_t count, const char *text)
{
    return strings_find_any_case(&(struct strings){words, count}, text);
}

static const char *read_strategy(const char *text, struct settings *settings)
{
    static char *words[] = {
        [TUNE_AUTO] = "auto", [TUNE_EXHAUSTIVE] = "exhaustive", [TUNE_RANDOM] = "random"};
    const long word = find_word(words, COUNT_OF(words), text);
    settings->tune_strategy = word < 0 ? TUNE_AUTO : (enum tune_strategy)word;
    return word < 0 ? "is not auto, exhaustive or random" : NULL;
}

static const char *read_budget(const char *text, struct settings *settings)
{
    if (!parse_integer(text, &settings->tune_count))
        return settings->tune_count > 0 ? NULL : "must be above 0";
    return read_time(text, &settings->tune_seconds)
               ? "is neither a duration such as 30s nor a count of configurations such as 200"
               : NULL;
}

static const char *read_objective(const char *text, struct settings *settings)
{
    static char *words[] = {"time", "energy"};
    const long word = find_word(words, COUNT_OF(words), text);
    settings->tune_energy = word == 1;
    return word < 0 ? "is not time or energy" : NULL;
}

static const char *read_max_spills(const char *text, struct settings *settings)
{
    int64_t bytes = 0;
    const char *why = parse_bytes(text, &bytes);
    if (why || bytes < 0 || bytes > 1 << 20)
        return why ? why : "must be from 0 to 1Mi bytes a thread";
    settings->spills_below = (int)bytes + 1;
    return NULL;
}

/* 1 for yes, 0 for no, and -1 for neither. */
static long find_answer(const char *text)
{
    static char *words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    return find_word(words, COUNT_OF(words), text) % 2;
}

static const char *read_measure_energy(const char *text, struct settings *settings)
{
    settings->measure_energy = find_answer(text) == 1;
    if (find_answer(text) < 0)
        return "is not yes or no";
    return settings->tune_energy && !settings->measure_energy
               ? "contradicts tune-objective = energy"
               : NULL;
}

static const char *read_skip_refused(const char *text, struct settings *settings)
{
    settings->skips_refused = find_answer(text) == 1;
    return find_answer(text) < 0 ? "is not yes or no" : NULL;
}

static const char *read_measure_counters(const char *text, struct settings *settings)
{
    const long answer = find_answer(text);
    const bool is_instrumented = strcasecmp(text, "instrumented") == 0;
    settings->measure_counters = is_instrumented ? COUNT_INSTRUMENTED
                                 : answer < 0    ? COUNT_AUTO
                                 : answer        ? COUNT_ALL
                                                 : COUNT_NONE;
    return answer >= 0 || is_instrumented || strcasecmp(text, "auto") == 0
               ? NULL
               : "is not auto, yes, no or instrumented";
}

static const struct {
    const char *name;
    setting_reader *read; /* NULL for a key that is not a setting */
} keys[] = {
    {"plugin", NULL},
    {"variants", NULL},
    {"baseline", NULL},
    {"where", NULL},
    {"title", NULL},
    {"seed", read_seed},
    {"timeout", read_timeout},
    {SKIP_REFUSED_KEY, read_skip_refused},
    {"max-time", read_max_time},
    {"min-time", read_min_time},
    {"max-noise", read_max_noise},
    {"min-samples", read_min_samples},
    {"max-memory", read_max_memory},
    {"run-rounds", read_rounds},
    {"tune-strategy", read_strategy},
    {"tune-budget", read_budget},
    {"tune-objective", read_objective},
    {"tune-max-spills", read_max_spills},
    {"measure-energy", read_measure_energy},
    {"measure-counters", read_measure_counters},
};

const char *core_key(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *name = keys[i].name;
        size_t at = 0;
        while (key[at] && (key[at] == name[at] || (key[at] == '_' && name[at] == '-')))
            at++;
        if (!key[at] && !name[at])
            return name;
    }
    return NULL;
}

bool is_setting_key(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equal(keys[i].name, key))
            return keys[i].read;
    return false;
}

void add_core_keys(struct strings *names)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        strings_add(names, keys[i].name);
}

struct settings read_settings(const struct section *section, struct diagnostics *diagnostics)
{
    struct settings settings = {.seed = 1,
                                .timeout = 300,
                                .max_time = 1,
                                .max_noise = 0.01,
                                .min_samples = 10,
                                .rounds = 1};
    const size_t before = diagnostics->raised;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct entry *entry = keys[i].read ? section_find(section, keys[i].name) : NULL;
        if (!entry)
            continue;
        char *text = single_item(entry->value);
        const char *why = keys[i].read(text, &settings);
        if (!*text)
            diagnose(diagnostics, entry->place, entry->key, "has no value");
        else if (why && strstr(entry->value, ", "))
            diagnose(diagnostics, entry->place, entry->key, "takes one value, not a list");
        else if (why)
            diagnose(diagnostics, entry->place, entry->key, "'%.80s' %s", entry->value, why);
        else if (keys[i].read == read_min_samples || keys[i].read == read_budget)
            doubt_thousands(diagnostics, entry->place, entry->key, text);
        free(text);
    }
    const bool min_wins = settings.min_time > settings.max_time;
    const struct entry *longest = section_find(section, min_wins ? "min-time" : "max-time");
    if (longest && diagnostics->raised == before &&
        (min_wins ? settings.min_time : settings.max_time) >= settings.timeout)
        diagnose(diagnostics, longest->place, longest->key,
                 "is not under the timeout of %g s, which would end a case still being sampled",
                 settings.timeout);
    settings.measure_energy |= settings.tune_energy;
    return settings;
}

void make_quick(struct settings *settings, struct section *section)
{
    settings->min_samples = 3;
    section_set(section, "min-samples", "3");
    if (settings->max_time > 0.05) {
        settings->max_time = 0.05;
        section_set(section, "max-time", "50ms");
    }
    settings->min_time = 0;
    section_remove(section, "min-time");
    settings->rounds = 1;
    section_remove(section, "run-rounds");
}

const struct entry *effective_entry(const struct document *document, const struct section *section,
                                    const char *key)
{
    const struct entry *own = section_find(section, key);
    return own ? own : section_find(&document->run, key);
}

struct strings names_in_key(const char *key)
{
    struct strings names = split_list(key, false);
    for (size_t i = 0; i < names.count; i++) {
        char *name = names.items[i];
        if (starts_with(name, TUNE_PREFIX))
            memmove(name, name + strlen(TUNE_PREFIX), strlen(name) - strlen(TUNE_PREFIX) + 1);
    }
    return names;
}
