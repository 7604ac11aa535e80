/* What all devices share: the cause of the last failure, and helpers for their tables. */
#include "worker/device/device.h"

#include "util/clock.h"

#include <dlfcn.h>
#include <stdio.h>

static char cause[512];
static bool faulted;

const char *device_error(void)
{
    return cause;
}

bool device_faulted(void)
{
    return faulted;
}

void device_note_fault(void)
{
    faulted = true;
}

bool device_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return false;
}

bool call_repeatedly(const struct timed_work *work)
{
    for (unsigned i = 0; i < work->repeats; i++)
        if (!work->call(work->context))
            return false;
    return true;
}

bool time_on_host(const struct timed_work *work, bool (*wait)(void), struct timing *timing)
{
    if (!wait())
        return false;
    const double start = seconds_now();
    const bool fine = call_repeatedly(work) && wait();
    timing->seconds = seconds_now() - start;
    return fine;
}

bool load_symbols(void *library, const char *symbols, void *table)
{
    struct strings names = strings_split(symbols, " ");
    bool has_all = library;
    for (size_t i = 0; has_all && i < names.count; i++)
        has_all = (((void **)table)[i] = dlsym(library, names.items[i]));
    strings_free(&names);
    return has_all;
}
