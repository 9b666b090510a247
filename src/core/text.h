/* Building short texts in fixed buffers. */
#ifndef WF_CORE_TEXT_H
#define WF_CORE_TEXT_H

#include <stddef.h>
#include <stdint.h>

/* Adds to the string in `text`, which has room for `size` bytes. What does not fit is dropped. */
void wf_append(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

typedef struct {
    char text[24];
} wf_bytes_text;

/* "512 B", "1.50 MiB". */
wf_bytes_text wf_format_bytes(double bytes);

#endif
