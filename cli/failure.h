/* The command's errors: each has a status and one line of text, and all ranks end on the same. */
#ifndef WEFFT_CLI_FAILURE_H
#define WEFFT_CLI_FAILURE_H

#include <wefft.h>

void record_failure(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Records the text, and is `status`. A macro, so that static analysis sees the value. */
#define FAIL(status, ...) (record_failure(__VA_ARGS__), (status))

/* Passes on the result of a call to the library, with its text. */
wefft_status from_library(wefft_status status);

/* Collective. If any rank failed, all take the status and text of the first that did. */
wefft_status first_failure(wefft_status status);

static inline wefft_status agree(wefft_status status) {
    wefft_status first = first_failure(status);
    return first == WEFFT_OK ? status : first;
}

const char *failure_message(void);

int world_rank(void);
int world_size(void);

#endif
