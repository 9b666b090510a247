/* Building short texts in fixed buffers. */
#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void wf_append(char *text, size_t size, const char *format, ...) {
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

wf_bytes_text wf_format_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    wf_bytes_text result = {""};
    wf_append(result.text, sizeof result.text, "%.*f %s", unit ? 2 : 0, bytes, units[unit]);
    return result;
}
