#include "plan/values.h"

#include "ini/bounds.h"
#include "ini/core_keys.h"
#include "ini/encoding.h"
#include "protocol/request.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *cache_choices[] = {"cold", "hot"};

static const struct param_info core_slots[] = {
    {.name = "threads", .type = PERFLAB_INT, .default_value = "all", .min = 1, .max = MAX_THREADS},
    {.name = "cache",
     .type = PERFLAB_CHOICE,
     .default_value = "cold",
     .choices = {cache_choices, COUNT_OF(cache_choices)}},
    {.name = TRANSFER_KEY,
     .type = PERFLAB_CHOICE,
     .default_value = "pinned",
     .choices = {transfer_memory_names, COUNT_OF(transfer_memory_names)}},
};

const struct param_info *slot_info(const struct plugin_info *plugin, size_t slot)
{
    return slot < plugin->param_count ? &plugin->params[slot]
                                      : &core_slots[slot - plugin->param_count];
}

long slot_named(const struct plugin_info *plugin, const char *name)
{
    for (size_t slot = 0; slot < slot_count(plugin); slot++)
        if (text_equal(slot_info(plugin, slot)->name, name))
            return (long)slot;
    return text_equal(name, TRANSFER_NAME) ? (long)transfer_slot(plugin) : -1;
}

struct strings slot_names(const struct plugin_info *plugin)
{
    struct strings names = {0};
    for (size_t slot = 0; slot < slot_count(plugin); slot++)
        strings_add(&names, slot_info(plugin, slot)->name);
    return names;
}

bool variant_has(const struct plugin_info *plugin, const struct variant_info *variant, size_t slot)
{
    if (slot < plugin->param_count)
        return variant->uses[slot];
    return slot == cache_slot(plugin) || variant->gpu == (slot == transfer_slot(plugin));
}

bool is_problem_slot(const struct plugin_info *plugin, size_t slot)
{
    return slot < plugin->param_count && !plugin->params[slot].tunable;
}

bool is_searched_slot(const struct experiment *experiment, size_t slot)
{
    for (size_t i = 0; i < experiment->tuning_count; i++)
        if (experiment->tuning[i].param == slot)
            return true;
    return false;
}

bool is_threads(const struct param_info *param)
{
    return param == &core_slots[0];
}

bool is_numeric(const struct param_info *param)
{
    return param->type == PERFLAB_INT || param->type == PERFLAB_REAL;
}

union value case_value(const struct plan_case *one, size_t slot)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    if (slot == threads_slot(plugin))
        return (union value){.integer = one->threads};
    if (slot == cache_slot(plugin))
        return (union value){.text = cache_choices[one->hot]};
    if (slot == transfer_slot(plugin))
        return (union value){.text = transfer_memory_names[one->transfer_memory]};
    return one->values[slot];
}

/* NULL for a count. */
static const char *threads_word(int64_t threads)
{
    return threads == ALL_THREADS ? "all" : threads == BEST_THREADS ? "best" : NULL;
}

char *case_threads_text(const struct plan_case *one)
{
    return value_text(&core_slots[0], (union value){.integer = one->threads});
}

struct operand value_operand(const struct param_info *param, union value value)
{
    if (is_threads(param) && threads_word(value.integer))
        return (struct operand){.number = NAN, .text = threads_word(value.integer)};
    if (!is_numeric(param))
        return (struct operand){.number = NAN, .text = value.text};
    const bool is_real = param->type == PERFLAB_REAL;
    return (struct operand){.number = is_real ? value.real : (double)value.integer,
                            .is_real = is_real};
}

uint64_t case_signature(const struct plan_case *one, const size_t *slots, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        const struct param_info *param = slot_info(one->experiment->plugin, slots[i]);
        union value value = case_value(one, slots[i]);
        if (param->type == PERFLAB_INT)
            value.real = (double)value.integer;
        hash = is_numeric(param) ? hash_bytes(hash, &value.real, sizeof value.real)
                                 : hash_bytes(hash, value.text, strlen(value.text) + 1);
    }
    return hash;
}

char *value_text(const struct param_info *param, union value value)
{
    if (is_threads(param) && threads_word(value.integer))
        return copy_text(threads_word(value.integer));
    if (param->type == PERFLAB_INT)
        return format_text("%" PRId64, value.integer);
    return copy_text(param->type == PERFLAB_REAL ? shortest_text(value.real).text : value.text);
}

bool check_limits(const struct value_reader *reader, const struct param_info *param,
                  union value value)
{
    const double number = param->type == PERFLAB_INT ? (double)value.integer : value.real;
    if (!is_numeric(param) || (number >= param->min && number <= param->max))
        return true;
    const bool low = number < param->min;
    return REFUSE(reader, "%s is out of range; %s must be at %s %s", shortest_text(number).text,
                  param_label(param), low ? "least" : "most",
                  shortest_text(low ? param->min : param->max).text);
}

char *folder_of(const char *path)
{
    char *copy = copy_text(path);
    const char *folder = dirname(copy);
    char *absolute = realpath(folder, NULL);
    if (!absolute)
        absolute = copy_text(folder);
    free(copy);
    return absolute;
}

/* A link keeps its own name, which is the one that its user knows. */
static char *absolute_path(const char *folder, const char *text)
{
    char *joined = *text == '/' ? copy_text(text) : format_text("%s/%s", folder, text);
    char *parent = folder_of(joined);
    char *path = format_text("%s/%s", text_equal(parent, "/") ? "" : parent, basename(joined));
    free(parent);
    free(joined);
    return path;
}

const char *add_input(const struct value_reader *reader, const char *param, const char *path)
{
    struct plan *plan = reader->plan;
    for (size_t i = 0; i < plan->input_count; i++)
        if (plan->inputs[i].plugin == reader->plugin && plan->inputs[i].param == param &&
            text_equal(plan->inputs[i].path, path))
            return plan->inputs[i].path;
    struct input_file *input = APPEND(plan->inputs, plan->input_count);
    *input = (struct input_file){
        .plugin = reader->plugin, .param = param, .path = copy_text(path), .place = reader->place};
    return input->path;
}

static bool read_path(const struct value_reader *reader, const struct param_info *param,
                      const char *text, union value *value)
{
    static const char unset[] = "";
    value->text = unset;
    if (!*text)
        return true;
    char *path = absolute_path(reader->folder, text);
    const char *why = access(path, R_OK) != 0 ? strerror(errno)
                      : !is_file(path)        ? "it is not an ordinary file"
                      : !is_plain_text(path) || strchr(path, '\t')
                          ? "its path has a control character or is not UTF-8"
                          : NULL;
    if (why)
        diagnose(reader->diagnostics, reader->place, reader->key, "cannot use %.500s: %s", path,
                 why);
    else
        value->text = add_input(reader, param->key, path);
    free(path);
    return !why;
}

static bool read_choice(const struct value_reader *reader, const struct param_info *param,
                        const char *text, union value *value)
{
    const long choice = strings_find_any_case(&param->choices, text);
    if (choice < 0)
        diagnose_unknown(reader->diagnostics, reader->place, reader->key, "choice", text,
                         &param->choices);
    else
        value->text = param->choices.items[choice];
    return choice >= 0;
}

bool read_value(const struct value_reader *reader, const struct param_info *param, const char *text,
                union value *value)
{
    *value = (union value){.integer = strcasecmp(text, "best") ? ALL_THREADS : BEST_THREADS};
    if (is_threads(param) && strcasecmp(text, threads_word(value->integer)) == 0)
        return true;
    if (!is_numeric(param))
        return param->type == PERFLAB_PATH ? read_path(reader, param, text, value)
                                           : read_choice(reader, param, text, value);
    const char *why = param->type == PERFLAB_INT ? parse_integer(text, &value->integer)
                                                 : parse_real(text, &value->real);
    /* Only what a file declares has no help. */
    const bool may_be_real = why && reader->plugin && reader->plugin->spec && param->help &&
                             !*param->help && !parse_real(text, &value->real);
    if (why)
        return REFUSE(reader, "'%.80s' %s%s", text, why,
                      is_threads(param) ? "; give a count, all or best"
                      : may_be_real
                          ? "; to allow fractions, give the default a decimal point, as in 1.0"
                          : "");
    if (param->type == PERFLAB_INT)
        doubt_thousands(reader->diagnostics, reader->place, reader->key, text);
    return check_limits(reader, param, *value);
}

bool case_reads(const struct plan_case *one, const struct input_file *input)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    for (size_t p = 0; plugin == input->plugin && p < plugin->param_count; p++)
        if (plugin->params[p].type == PERFLAB_PATH && one->variant->uses[p] &&
            one->values[p].text == input->path)
            return true;
    return false;
}
