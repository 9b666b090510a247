/* This thread's last failure, and the one that it has announced. */
#include "core/error.h"

#include <stdarg.h>
#include <string.h>

static _Thread_local char last_message[WF_MESSAGE_SIZE];

static _Thread_local struct {
    wefft_status status;
    char message[WF_MESSAGE_SIZE];
} refusal;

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

void wefft_refuse(wefft_status status, const char *message) {
    bool is_status = (int)status >= WEFFT_OK && status <= WEFFT_FAILED;
    refusal.status = is_status ? status : WEFFT_INVALID;
    (void)snprintf(refusal.message, sizeof refusal.message, "%s",
                   message && *message ? message : "the program has refused the call");
}

wefft_status wf_take_refusal(void) {
    wefft_status status = refusal.status;
    refusal.status = WEFFT_OK;
    return status == WEFFT_OK ? WEFFT_OK : wf_fail(status, "%s", refusal.message);
}
