#include "protocol/status.h"

#include "util/json.h"
#include "util/memory.h"

static const char *const status_names[] = {
    [STATUS_OK] = "ok",           [STATUS_WRONG] = "wrong", [STATUS_CRASHED] = "crashed",
    [STATUS_TIMEOUT] = "timeout", [STATUS_ERROR] = "error", [STATUS_SKIPPED] = "skipped"};

const char *status_name(enum case_status status)
{
    return status_names[status];
}

bool status_failed(enum case_status status)
{
    return status != STATUS_OK && status != STATUS_SKIPPED;
}

bool status_named(const char *name, enum case_status *status)
{
    for (size_t i = 0; i < COUNT_OF(status_names); i++) {
        if (text_equal(status_names[i], name)) {
            *status = (enum case_status)i;
            return true;
        }
    }
    return false;
}

json_t *reply_new(const char *status, const char *message)
{
    return json_pack("{ss so}", "status", status, "message", json_clean_string(message));
}

bool reply_is_ok(const json_t *reply)
{
    return text_equal(get_text(reply, "status"), "ok");
}

bool reply_failed(const json_t *reply)
{
    return reply && !reply_is_ok(reply) && !text_equal(get_text(reply, "status"), "skipped");
}

bool reply_warns(const json_t *reply, const char *warning)
{
    const json_t *warnings = json_object_get(reply, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (text_equal(json_string_value(json_array_get(warnings, i)), warning))
            return true;
    return false;
}
