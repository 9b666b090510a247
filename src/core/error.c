/* This thread's last failure. */
#include "core/error.h"

#include <stdarg.h>
#include <string.h>

static _Thread_local char last_message[WF_MESSAGE_SIZE];

void wf_set_message(const char *format, ...) {
    char message[WF_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_message, message, strlen(message) + 1);
}

const char *wefft_error_message(void) {
    return last_message;
}
