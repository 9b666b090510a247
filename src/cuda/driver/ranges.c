/* Ranges for NVIDIA's profilers. NVTX 3 is all headers, and loads a profiler's library itself. */
#include "cuda/driver/ranges.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

static nvtxDomainHandle_t domain;

static void create_domain(void) {
    domain = nvtxDomainCreateA("Wefft");
}

uint64_t wf_range_begin(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_domain);
    nvtxEventAttributes_t attributes = {.version = NVTX_VERSION,
                                        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                        .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                        .message.ascii = name};
    return nvtxDomainRangeStartEx(domain, &attributes);
}

void wf_range_end(uint64_t range) {
    nvtxDomainRangeEnd(domain, range);
}
#else
uint64_t wf_range_begin(const char *name) {
    (void)name;
    return 0;
}

void wf_range_end(uint64_t range) {
    (void)range;
}
#endif
