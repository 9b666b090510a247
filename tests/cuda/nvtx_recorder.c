/* A profiler in miniature: NVTX loads it through NVTX_INJECTION64_PATH, and it lists the ranges. */
#include "nvtx_recorder.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

recording nvtx_recording;

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of);

static nvtxDomainHandle_t create_domain(const char *name) {
    if (nvtx_recording.domain_count == MOST_DOMAINS)
        return NULL;
    char *kept = nvtx_recording.domains[nvtx_recording.domain_count++];
    snprintf(kept, LONGEST_NAME, "%s", name);
    return (nvtxDomainHandle_t)kept;
}

static nvtxRangeId_t start_range(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    if (nvtx_recording.range_count == MOST_RANGES)
        return 0;
    recorded_range *range = &nvtx_recording.ranges[nvtx_recording.range_count++];
    range->domain = (const char *)domain;
    if (event->messageType == NVTX_MESSAGE_TYPE_ASCII)
        snprintf(range->name, LONGEST_NAME, "%s", event->message.ascii);
    return (nvtxRangeId_t)nvtx_recording.range_count;
}

static void end_range(nvtxDomainHandle_t domain, nvtxRangeId_t id) {
    if (id > 0 && id <= MOST_RANGES && nvtx_recording.ranges[id - 1].domain == (const char *)domain)
        nvtx_recording.ranges[id - 1].ends++;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of) {
    const NvtxExportTableCallbacks *callbacks = table_of(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable functions = NULL;
    unsigned count = 0;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &functions, &count))
        return 0;
    *functions[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
    *functions[NVTX_CBID_CORE2_DomainRangeStartEx] = (NvtxFunctionPointer)start_range;
    *functions[NVTX_CBID_CORE2_DomainRangeEnd] = (NvtxFunctionPointer)end_range;
    return 1;
}
