/* This thread's last failure. */
#ifndef WF_CORE_ERROR_H
#define WF_CORE_ERROR_H

#include <wefft.h>

enum { WF_MESSAGE_SIZE = 1024 };

/* Sets the message. The arguments may include wefft_error_message(), to add context to it. */
void wf_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and evaluates to `status`. A macro, so that analysers see the value. */
#define wf_fail(status, ...) (wf_set_message(__VA_ARGS__), (wefft_status)(status))

#define wf_out_of_memory(what) wf_fail(WEFFT_NO_MEMORY, "out of memory for %s", what)

/* The status that wefft_refuse has left for this thread, whose text becomes the message. Each
 * collective call takes it, once. */
wefft_status wf_take_refusal(void);

/* Returns a failure to the caller. Only for functions that have nothing of their own to undo. */
#define WF_TRY(call)                                                                               \
    do {                                                                                           \
        wefft_status tried_ = (call);                                                              \
        if (tried_ != WEFFT_OK)                                                                    \
            return tried_;                                                                         \
    } while (0)

#endif
