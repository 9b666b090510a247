/* The tables of platforms and transports. */
#include "runner/backends.h"

#include "core/error.h"
#include "core/text.h"

extern const wf_platform wf_host_platform, wf_cuda_platform;
extern const wf_transport wf_shared_transport, wf_ipc_transport, wf_p2p_transport,
    wf_device_p2p_transport, wf_nccl_transport, wf_staged_transport, wf_alltoall_transport,
    wf_device_alltoall_transport, wf_datatype_transport, wf_rma_transport, wf_nvshmem_transport,
    wf_cufftmp_transport;

#ifdef WF_HAVE_CUDA
#include "cuda/faults.h"
#define WITH_CUDA(backend) &(backend)
#else
#define WITH_CUDA(backend) NULL
#endif

#ifdef WF_HAVE_NCCL
#define WITH_NCCL(backend) &(backend)
#else
#define WITH_NCCL(backend) NULL
#endif

#ifdef WF_HAVE_NVSHMEM
#define WITH_NVSHMEM(backend) &(backend)
#else
#define WITH_NVSHMEM(backend) NULL
#endif

#ifdef WF_HAVE_CUFFTMP
#define WITH_CUFFTMP(backend) &(backend)
#else
#define WITH_CUFFTMP(backend) NULL
#endif

enum { PLATFORMS = 2 };

static const char cuda_absence[] = "this build of Wefft has no CUDA platform: CUDA's headers were "
                                   "not found or not wanted, so no GPU can be used";

static const struct {
    const char *name;
    const wf_platform *table;
} platforms[PLATFORMS] = {
    [WEFFT_HOST] = {"host", &wf_host_platform},
    [WEFFT_CUDA] = {"CUDA", WITH_CUDA(wf_cuda_platform)},
};

/* A transport serves a platform if it has a table there, or headers that would have given it one.
 */
static const struct {
    const wf_transport *table;
    const char *headers;
} transports[WF_TRANSPORT_COUNT][PLATFORMS] = {
    [WF_TRANSPORT_SHARED] = {{&wf_shared_transport, NULL}},
    [WF_TRANSPORT_IPC] = {[WEFFT_CUDA] = {WITH_CUDA(wf_ipc_transport), "CUDA"}},
    [WF_TRANSPORT_P2P] = {{&wf_p2p_transport, NULL}, {WITH_CUDA(wf_device_p2p_transport), "CUDA"}},
    [WF_TRANSPORT_NCCL] = {[WEFFT_CUDA] = {WITH_NCCL(wf_nccl_transport), "NCCL"}},
    [WF_TRANSPORT_STAGED] = {[WEFFT_CUDA] = {WITH_CUDA(wf_staged_transport), "CUDA"}},
    [WF_TRANSPORT_ALLTOALL] = {{&wf_alltoall_transport, NULL},
                               {WITH_CUDA(wf_device_alltoall_transport), "CUDA"}},
    [WF_TRANSPORT_DATATYPE] = {{&wf_datatype_transport, NULL}},
    [WF_TRANSPORT_RMA] = {{&wf_rma_transport, NULL}},
    [WF_TRANSPORT_NVSHMEM] = {[WEFFT_CUDA] = {WITH_NVSHMEM(wf_nvshmem_transport), "NVSHMEM"}},
    [WF_TRANSPORT_CUFFTMP] = {[WEFFT_CUDA] = {WITH_CUFFTMP(wf_cufftmp_transport),
                                              "cuFFTMp or NVSHMEM"}},
};

wefft_status wf_find_platform(wefft_platform id, const wf_platform **platform) {
    *platform = platforms[id].table;
    return *platform ? WEFFT_OK : wf_fail(WEFFT_UNSUPPORTED, "%s", cuda_absence);
}

void wf_release_peers_of_faults(void) {
#ifdef WF_HAVE_CUDA
    wf_look_for_faults();
#endif
}

const wf_transport *wf_find_transport(wefft_platform platform, int id) {
    return transports[id][platform].table;
}

static bool serves(wefft_platform platform, int id) {
    return transports[id][platform].table || transports[id][platform].headers;
}

wefft_status wf_probe_transport(wefft_platform platform, int id) {
    const wf_transport *table = transports[id][platform].table;
    if (!serves(platform, id))
        return wf_fail(WEFFT_UNSUPPORTED, "it does not serve the %s platform",
                       platforms[platform].name);
    if (!table)
        return wf_fail(WEFFT_UNSUPPORTED,
                       "the headers of %s were not found or not wanted when Wefft was built",
                       transports[id][platform].headers);
    return table->probe ? table->probe(platform) : WEFFT_OK;
}

wefft_status wf_list_transports(wefft_platform platform, wf_transport_set option, int *allowed) {
    char suitable[WF_OPTIONS_TEXT_SIZE] = "";
    char asked[WF_OPTIONS_TEXT_SIZE] = "";
    *allowed = 0;
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++) {
        if ((option.named & ~option.removed) >> id & 1)
            wf_append(asked, sizeof asked, "%s%s", *asked ? "+" : "", wf_transport_name(id));
        if (!serves(platform, id))
            continue;
        wf_append(suitable, sizeof suitable, "%s%s", *suitable ? ", " : "", wf_transport_name(id));
        *allowed |= 1 << id;
    }
    *allowed &= (option.named ? option.named : ~0) & ~option.removed;
    if (*allowed)
        return WEFFT_OK;
    if (*asked)
        return wf_fail(WEFFT_UNSUPPORTED,
                       "transport %s does not serve the %s platform, which has %s", asked,
                       platforms[platform].name, suitable);
    return wf_fail(WEFFT_UNSUPPORTED,
                   "the option transport removes all that the %s platform has: %s",
                   platforms[platform].name, suitable);
}

void wf_describe_backends(FILE *file) {
    for (int id = 0; id < PLATFORMS; id++) {
        if (platforms[id].table)
            platforms[id].table->describe(file);
        else
            (void)fprintf(file,
                          "GPUs: none\nengine cufft: missing: %s\n"
                          "engine builtin (CUDA): missing, since it needs CUDA\n",
                          cuda_absence);
    }
    for (int platform = 0; platform < PLATFORMS; platform++)
        for (int id = 0; id < WF_TRANSPORT_COUNT; id++) {
            if (!serves(platform, id))
                continue;
            bool works = wf_probe_transport(platform, id) == WEFFT_OK;
            (void)fprintf(file, "transport %s (%s): %s%s\n", wf_transport_name(id),
                          platforms[platform].name,
                          works ? "available" : "missing: ", works ? "" : wefft_error_message());
        }
}
