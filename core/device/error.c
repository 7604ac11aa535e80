#include "device/device.h"

#include <stdio.h>

static char cause[512];

const char *device_error(void)
{
    return cause;
}

bool device_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return false;
}
