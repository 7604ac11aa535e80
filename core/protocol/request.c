#include "protocol/request.h"

#include "util/json.h"
#include "util/memory.h"

#include <stddef.h>

static const char *const kind_names[REQUEST_UNKNOWN] = {
    [REQUEST_HOST] = "host",
    [REQUEST_CEILING] = "ceiling",
    [REQUEST_DESCRIBE] = "describe",
    [REQUEST_IDENTIFY] = "identify",
    [REQUEST_CHECK_FILE] = "check_file",
    [REQUEST_COMPILE] = "compile",
    [REQUEST_MEASURE] = "measure",
    [REQUEST_AUDIT] = "audit",
    [REQUEST_HOLD] = "hold",
    [REQUEST_BURST] = "burst",
    [REQUEST_RELEASE] = "release",
    [REQUEST_DROP] = "drop",
    [REQUEST_CALL] = "call",
    [REQUEST_PERTURB] = "perturb",
    [REQUEST_TRACE] = "trace",
    [REQUEST_TEST_TERMS] = "test_terms",
    [REQUEST_TEST_STAGING] = "test_staging",
    [REQUEST_DECLARE] = "declare",
    [REQUEST_TIMELINE] = "timeline",
    [REQUEST_COUNT] = "count",
    [REQUEST_LOCATE] = "locate",
    [REQUEST_SAMPLE] = "sample",
    [REQUEST_PROFILE] = "profile",
};

char *transfer_memory_names[] = {"pinned", "pageable", "none"};

enum member_type {
    MEMBER_FLAG,
    MEMBER_INT,
    MEMBER_UINT64,
    MEMBER_REAL,
    MEMBER_TEXT,
    MEMBER_OBJECT
};

/* The compiler tells each member's type, so a row cannot disagree with the struct. */
// clang-format off
#define TYPE_OF(value) _Generic((value), bool: MEMBER_FLAG, int: MEMBER_INT, \
    uint64_t: MEMBER_UINT64, double: MEMBER_REAL, const char *: MEMBER_TEXT, json_t *: MEMBER_OBJECT)
#define MEMBER(name) {#name, offsetof(struct request, name), TYPE_OF((struct request){0}.name)}
// clang-format on

static const struct member {
    const char *name;
    size_t offset;
    enum member_type type;
} members[] = {
    MEMBER(one.variant),
    MEMBER(one.params),
    MEMBER(one.tuning),
    MEMBER(one.seed),
    MEMBER(one.is_signed_draw),
    MEMBER(one.compiles_ahead),
    MEMBER(one.max_memory),
    MEMBER(one.gpu.index),
    MEMBER(one.gpu.backend),
    MEMBER(one.capability),
    MEMBER(one.threads),
    MEMBER(one.hot),
    MEMBER(one.searching),
    MEMBER(one.may_patch),
    MEMBER(one.may_sample),
    MEMBER(one.studies),
    MEMBER(one.transfer_memory),
    MEMBER(one.spills_below),
    MEMBER(one.multiprocessors),
    MEMBER(one.timing.max_time),
    MEMBER(one.timing.max_noise),
    MEMBER(one.timing.min_samples),
    MEMBER(one.timing.give_up_above),
    MEMBER(one.timing.energy),
    MEMBER(one.timing.min_time),
    MEMBER(one.timing.is_baseline),
    MEMBER(one.timing.works_off_stream),
    MEMBER(one.timing.is_repeat),
    MEMBER(one.timing.first_run_limit),
    MEMBER(one.timing.is_brief),
    MEMBER(one.timing.verified_answer),
    MEMBER(one.perturbation.tests_verify),
    MEMBER(one.perturbation.call_limit),
    MEMBER(one.perturbation.call_seconds),
    MEMBER(one.perturbation.is_small_case),
    MEMBER(one.perturbation.answer),
    MEMBER(one.perturbation.level),
    MEMBER(device.gpu),
    MEMBER(device.address.index),
    MEMBER(device.address.backend),
    MEMBER(device.lists_opencl),
    MEMBER(device.threads),
    MEMBER(file.param),
    MEMBER(file.path),
    MEMBER(number),
    MEMBER(spec),
};

static void encode_member(json_t *message, const struct member *member, const void *value)
{
    switch (member->type) {
    case MEMBER_FLAG:
        put_flag(message, member->name, *(const bool *)value);
        break;
    case MEMBER_INT:
        put_integer(message, member->name, *(const int *)value);
        break;
    case MEMBER_UINT64:
        put_integer(message, member->name, (long long)*(const uint64_t *)value);
        break;
    case MEMBER_REAL:
        put_number(message, member->name, *(const double *)value);
        break;
    case MEMBER_TEXT:
        put_text(message, member->name, *(const char *const *)value);
        break;
    case MEMBER_OBJECT:
        json_object_set(message, member->name, *(json_t *const *)value);
        break;
    }
}

static void decode_member(const json_t *message, const struct member *member, void *value)
{
    switch (member->type) {
    case MEMBER_FLAG:
        *(bool *)value = get_flag(message, member->name);
        break;
    case MEMBER_INT:
        *(int *)value = (int)get_integer(message, member->name);
        break;
    case MEMBER_UINT64:
        *(uint64_t *)value = (uint64_t)get_integer(message, member->name);
        break;
    case MEMBER_REAL:
        *(double *)value = get_number(message, member->name);
        break;
    case MEMBER_TEXT:
        *(const char **)value = get_text(message, member->name);
        break;
    case MEMBER_OBJECT:
        *(json_t **)value = json_object_get(message, member->name);
        break;
    }
}

void request_retune(struct request *request, const struct plugin_info *plugin, const json_t *tuning)
{
    const bool *uses = plugin->variants[plugin_info_variant(plugin, request->one.variant)].uses;
    for (size_t p = 0; p < plugin->param_count; p++) {
        json_t *value = json_object_get(tuning, plugin->params[p].name);
        if (value && plugin->params[p].tunable && uses[p])
            json_object_set(request->one.tuning, plugin->params[p].key, value);
    }
}

json_t *request_encode(const struct request *request)
{
    json_t *message = json_pack("{ss}", "kind", kind_names[request->kind]);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        encode_member(message, &members[i], (const char *)request + members[i].offset);
    return message;
}

struct request request_decode(const json_t *message)
{
    struct request request = {0};
    while (request.kind < REQUEST_UNKNOWN &&
           !text_equal(kind_names[request.kind], get_text(message, "kind")))
        request.kind++;
    for (size_t i = 0; i < COUNT_OF(members); i++)
        decode_member(message, &members[i], (char *)&request + members[i].offset);
    return request;
}
