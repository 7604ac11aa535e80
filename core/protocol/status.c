#include "protocol/status.h"

#include "util/memory.h"
#include "util/text.h"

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
