/* The cause of the last failure of a device. */
#include "worker/device/device.h"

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
