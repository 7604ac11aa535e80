#include "protocol/reply.h"

#include "protocol/warning_codes.h"
#include "util/json.h"
#include "util/memory.h"

json_t *reply_new(enum case_status status, const char *message)
{
    return json_pack("{ss so}", "status", status_name(status), "message",
                     json_clean_string(message));
}

void reply_put_number(json_t *reply, uint64_t number)
{
    put_integer(reply, "number", (long long)number);
}

uint64_t reply_number(const json_t *reply)
{
    return (uint64_t)get_integer(reply, "number");
}

enum case_status reply_status(const json_t *reply)
{
    enum case_status status = STATUS_ERROR;
    status_named(get_text(reply, "status"), &status);
    return status;
}

const char *reply_message(const json_t *reply)
{
    return get_text(reply, "message");
}

bool reply_is_ok(const json_t *reply)
{
    return reply_status(reply) == STATUS_OK;
}

bool reply_failed(const json_t *reply)
{
    return reply && status_failed(reply_status(reply));
}

struct strings reply_warnings(const json_t *reply)
{
    const json_t *list = json_object_get(reply, "warnings");
    struct strings warnings = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *warning = json_string_value(json_array_get(list, i));
        if (warning)
            strings_add(&warnings, warning);
    }
    return warnings;
}

bool reply_warns(const json_t *reply, const char *warning)
{
    struct strings warnings = reply_warnings(reply);
    const bool found = strings_find(&warnings, warning) >= 0;
    strings_free(&warnings);
    return found;
}

void reply_add_warning(json_t *reply, const char *warning)
{
    add_unique_text(json_object_get(reply, "warnings"), warning);
}

void reply_remove_warning(json_t *reply, const char *warning)
{
    json_t *list = json_object_get(reply, "warnings");
    for (size_t i = json_array_size(list); i-- > 0;)
        if (text_equal(json_string_value(json_array_get(list, i)), warning))
            json_array_remove(list, i);
}

bool reply_is_suspect(const json_t *reply)
{
    struct strings warnings = reply_warnings(reply);
    bool found = false;
    for (size_t i = 0; i < warnings.count; i++)
        found |= warning_makes_suspect(warnings.items[i]);
    strings_free(&warnings);
    return found && reply_is_ok(reply);
}

void reply_put_scrutiny(json_t *reply, const char *extent)
{
    put_text(reply, "scrutiny", extent);
}

double reply_seconds(const json_t *reply)
{
    return get_number(json_object_get(reply, "seconds"), "median");
}

double reply_min_seconds(const json_t *reply)
{
    return get_number(json_object_get(reply, "seconds"), "min");
}

double reply_sampling_seconds(const json_t *reply)
{
    return get_number(reply, "sampling_seconds");
}

double reply_enqueue_seconds(const json_t *reply)
{
    return get_number(reply, "enqueue_seconds");
}

double reply_operations(const json_t *reply)
{
    return get_number(reply, "operations");
}

double reply_first_run_seconds(const json_t *reply)
{
    return get_number(reply, "first_call_seconds") - reply_prepare_seconds(reply);
}

double reply_prepare_seconds(const json_t *reply)
{
    return get_number(reply, "prepare_seconds");
}

bool reply_had_warm_start(const json_t *reply)
{
    return get_flag(reply, "warm_start");
}

int reply_threads_worked(const json_t *reply)
{
    return get_count(reply, "threads_worked");
}

const char *reply_library(const json_t *reply)
{
    return get_text(reply, "library");
}

void reply_put_pick(json_t *reply, int threads, json_t *choices, json_t *tried)
{
    put_integer(reply, "threads", threads);
    if (json_object_size(choices))
        json_object_set(reply, "picked", choices);
    if (json_array_size(tried))
        json_object_set(reply, "tried", tried);
    json_decref(choices);
    json_decref(tried);
}

int reply_threads(const json_t *reply)
{
    return get_count(reply, "threads");
}

json_t *reply_choices(const json_t *reply)
{
    return json_object_get(reply, "picked");
}

const char *reply_choice(const json_t *reply, const char *tunable)
{
    return get_text(reply_choices(reply), tunable);
}

uint64_t reply_answer(const json_t *reply)
{
    return (uint64_t)get_integer(reply, "checksum");
}

double reply_renewal_seconds(const json_t *reply)
{
    return get_number(reply, "renewal_seconds");
}

bool reply_wants_fresh_worker(const json_t *reply)
{
    return get_flag(reply, "wants_fresh_worker");
}

int reply_wanted_studies(const json_t *reply)
{
    return get_count(reply, "wanted_studies");
}

bool reply_changed_statics(const json_t *reply)
{
    return get_flag(reply, "changed_statics");
}

bool reply_has_mistaken_call(const json_t *reply)
{
    return get_flag(reply, "mistaken_call");
}

bool reply_has_faulty_statements(const json_t *reply)
{
    return get_flag(reply, "faulty_statements");
}

bool reply_has_fixed_answer(const json_t *reply)
{
    return get_flag(reply, "has_fixed_answer");
}

bool reply_has_reduction(const json_t *reply)
{
    return get_flag(reply, "has_reduction");
}

double reply_tolerance(const json_t *reply)
{
    return get_number(reply, "tolerance");
}

bool reply_assumes_bytes(const json_t *reply)
{
    return get_flag(reply, "assumes_bytes");
}

void reply_withdraw_bytes(json_t *reply)
{
    put_number(reply, "bytes", 0);
    reply_add_warning(reply, WARNING_UNKNOWN_BYTES);
}

void reply_put_retry(json_t *reply)
{
    put_flag(reply, "retry", true);
}

bool reply_is_to_retry(const json_t *reply)
{
    return get_flag(reply, "retry");
}

void reply_put_in_setup(json_t *reply)
{
    put_flag(reply, "in_setup", true);
}

json_t *reply_code(const json_t *reply)
{
    return json_object_get(reply, "code");
}

void reply_put_lacks_tool(json_t *reply)
{
    put_flag(reply, "lacks_tool", true);
}

bool reply_lacks_tool(const json_t *reply)
{
    return get_flag(reply, "lacks_tool");
}

bool reply_ended_in_setup(const json_t *reply)
{
    return get_flag(reply, "in_setup");
}

json_t *reply_host(const json_t *reply)
{
    return json_object_get(reply, "host");
}

json_t *reply_ceiling(const json_t *reply)
{
    return json_object_get(reply, "ceiling");
}

json_t *reply_plugin(const json_t *reply)
{
    return json_object_get(reply, "plugin");
}

json_t *reply_libraries(const json_t *reply)
{
    return json_object_get(reply, "libraries");
}

json_t *reply_sources(const json_t *reply)
{
    return json_object_get(reply, "sources");
}

bool reply_buffer(const json_t *reply, size_t index, struct buffer_info *buffer)
{
    const json_t *row = json_array_get(json_object_get(reply, "buffers"), index);
    *buffer = (struct buffer_info){get_text(row, "name"), get_text(row, "type"),
                                   get_text(row, "role"), get_number(row, "count"),
                                   json_string_value(json_object_get(row, "shape"))};
    return row;
}

void reply_fill_record(json_t *reply, json_t *record)
{
    static const char *const unstored[] = {"number",
                                           "code",
                                           "assumes_bytes",
                                           "mistaken_call",
                                           "changed_statics",
                                           "wanted_studies",
                                           "in_setup",
                                           "libraries",
                                           "sources",
                                           "renewal_seconds",
                                           "wants_fresh_worker"};
    json_object_update(record, reply);
    for (size_t i = 0; i < COUNT_OF(unstored); i++)
        json_object_del(record, unstored[i]);
    if (reply_is_suspect(record))
        put_flag(record, "suspect", true);
}

void reply_put_status(json_t *reply, enum case_status status)
{
    put_text(reply, "status", status_name(status));
}
