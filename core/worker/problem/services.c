#include "worker/problem/services.h"

#include "util/json.h"
#include "util/memory.h"
#include "util/paths.h"
#include "worker/device/library_search.h"
#include "worker/problem/buffers.h"
#include "worker/problem/kernels.h"
#include "worker/problem/numbers.h"

enum {
    KEPT_ALIGNMENT = 64
};

static const json_t *value_of(perflab_case *c, const char *name)
{
    struct problem *problem = problem_of(c);
    const json_t *value = json_object_get(problem->params, name);
    value = value ? value : json_object_get(problem->instance->choice.tuning, name);
    if (!value)
        problem_stop(problem, STATUS_ERROR,
                     loaded_param(problem->loaded, name)
                         ? "the plugin read '%s' too early: a tunable is known from prepare on"
                         : "the plugin read '%s', which is not in its parameter table",
                     name);
    return value;
}

static void expect_type(perflab_case *c, bool right, const char *name, const char *type)
{
    if (!right)
        problem_stop(problem_of(c), STATUS_ERROR, "the plugin read '%s' as %s, which it is not",
                     name, type);
}

static int64_t read_integer(perflab_case *c, const char *name)
{
    const json_t *value = value_of(c, name);
    expect_type(c, json_is_integer(value), name, "an integer");
    return json_integer_value(value);
}

static double read_real(perflab_case *c, const char *name)
{
    const json_t *value = value_of(c, name);
    expect_type(c, json_is_number(value), name, "a number");
    return json_number_value(value);
}

static const char *read_text(perflab_case *c, const char *name)
{
    const char *text = json_string_value(value_of(c, name));
    expect_type(c, text, name, "text");
    return text ? text : "";
}

static void *keep(perflab_case *c, size_t bytes)
{
    struct problem *problem = problem_of(c);
    struct spans *blocks =
        problem->stage == STAGE_PREPARE ? &problem->instance->kept : &problem->kept;
    char *block = allocate_zeroed(bytes / KEPT_ALIGNMENT + 2, KEPT_ALIGNMENT);
    *APPEND(blocks->items, blocks->count) = (struct span){block, bytes + KEPT_ALIGNMENT};
    return block + (-(uintptr_t)block % KEPT_ALIGNMENT);
}

static void derive(perflab_case *c, const char *name, double value)
{
    put_number(problem_of(c)->derived, name, value);
}

json_t *services_libraries(void)
{
    static json_t *libraries;
    if (!libraries)
        libraries = json_object();
    return libraries;
}

static void note_library(perflab_case *c, const char *name, const char *version)
{
    struct problem *problem = problem_of(c);
    if (problem->stage == STAGE_PREPARE && name && version)
        snprintf(problem->instance->library, sizeof problem->instance->library, "%s %s", name,
                 version);
    put_text(services_libraries(), name, version);
}

static void also_executes(perflab_case *c, const char *unit, double ops)
{
    struct instance *instance = problem_of(c)->instance;
    snprintf(instance->second_unit, sizeof instance->second_unit, "%s", unit ? unit : "");
    instance->second_ops = ops;
}

static const char *cache_file(perflab_case *c, const char *name)
{
    char *relative = format_text("plugins/%s", problem_of(c)->loaded->plugin.name);
    char *folder = path_of_cache(relative);
    free(relative);
    if (!folder)
        return NULL;
    char *path = keep(c, strlen(folder) + strlen(name) + 2);
    stpcpy(stpcpy(stpcpy(path, folder), "/"), name);
    free(folder);
    return path;
}

#define FORMAT_ARGUMENTS(text, format)                                                             \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (text) = vformat_text(format, arguments);                                                  \
        va_end(arguments);                                                                         \
    } while (0)

/* The status comes from what the plugin then returns. */
static void give_reason(struct problem *problem, char *reason)
{
    if (problem->result.status != STATUS_OK) {
        free(reason);
        return;
    }
    free(problem->result.message);
    problem->result.message = reason;
}

PRINTF_LIKE(2) static perflab_status decline(perflab_case *c, const char *format, ...)
{
    char *reason = NULL;
    FORMAT_ARGUMENTS(reason, format);
    give_reason(problem_of(c), reason);
    return PERFLAB_DECLINED;
}

PRINTF_LIKE(2) static perflab_status fail(perflab_case *c, const char *format, ...)
{
    char *reason = NULL;
    FORMAT_ARGUMENTS(reason, format);
    give_reason(problem_of(c), reason);
    return PERFLAB_FAILED;
}

PRINTF_LIKE(2) static void warn(perflab_case *c, const char *format, ...)
{
    char *warning = NULL;
    FORMAT_ARGUMENTS(warning, format);
    problem_warn(problem_of(c), warning);
    free(warning);
}

PRINTF_LIKE(2) static void log_line(perflab_case *c, const char *format, ...)
{
    char *line = NULL;
    FORMAT_ARGUMENTS(line, format);
    complain("%s: %s", problem_of(c)->loaded->plugin.name, line);
    free(line);
}

const perflab_services core_services = {
    .size = sizeof(perflab_services),
    .integer = read_integer,
    .real = read_real,
    .text = read_text,
    .declare = buffers_declare,
    .allocate = buffers_allocate,
    .scratch = buffers_scratch,
    .keep = keep,
    .fill = numbers_fill,
    .random = numbers_random,
    .error = numbers_error,
    .launch = kernels_launch,
    .derive = derive,
    .library = note_library,
    .cache_file = cache_file,
    .decline = decline,
    .fail = fail,
    .warn = warn,
    .log = log_line,
    .note_worst = numbers_note_worst,
    .launch_kernel = kernels_launch_call,
    .bind_symbol = kernels_bind_symbol,
    .zero_first = buffers_zero_first,
    .judge = numbers_judge,
    .also_executes = also_executes,
    .opencl_memory = kernels_opencl_memory,
    .shape = buffers_shape,
    .open_library = open_shared_library,
};
