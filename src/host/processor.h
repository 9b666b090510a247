/* What the host's processor offers. */
#ifndef WF_HOST_PROCESSOR_H
#define WF_HOST_PROCESSOR_H

#include <stddef.h>
#include <stdint.h>

/* The cache that one core has to itself, and the last level, in bytes. */
int64_t wf_private_cache_bytes(void);
int64_t wf_shared_cache_bytes(void);

/* Appends the name that the system gives it. */
void wf_append_processor_model(char *text, size_t size);

#endif
