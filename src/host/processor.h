/* What the host's processor offers. */
#ifndef WF_HOST_PROCESSOR_H
#define WF_HOST_PROCESSOR_H

#include <stdint.h>

/* The cache that one core has to itself, in bytes. */
int64_t wf_private_cache_bytes(void);

#endif
