/* The tables of platforms and transports. */
#include "runner/backends.h"

#include "core/error.h"
#include "core/text.h"

extern const wf_platform wf_host_platform, wf_cuda_platform;
extern const wf_transport wf_shared_transport, wf_p2p_transport, wf_ipc_transport,
    wf_staged_transport;

#ifdef WF_HAVE_CUDA
#define WITH_CUDA(backend) &(backend)
#else
#define WITH_CUDA(backend) NULL
#endif

static const char cuda_absence[] = "this build of Wefft has no CUDA platform: CUDA's headers were "
                                   "not found or not wanted, so no GPU can be used";

static const struct {
    const char *name;
    const wf_platform *table;
} platforms[] = {
    [WEFFT_HOST] = {"host", &wf_host_platform},
    [WEFFT_CUDA] = {"CUDA", WITH_CUDA(wf_cuda_platform)},
};

static const struct {
    wefft_platform platform;
    const wf_transport *table;
} transports[WF_TRANSPORT_COUNT] = {
    [WF_TRANSPORT_SHARED] = {WEFFT_HOST, &wf_shared_transport},
    [WF_TRANSPORT_P2P] = {WEFFT_HOST, &wf_p2p_transport},
    [WF_TRANSPORT_IPC] = {WEFFT_CUDA, WITH_CUDA(wf_ipc_transport)},
    [WF_TRANSPORT_STAGED] = {WEFFT_CUDA, WITH_CUDA(wf_staged_transport)},
};

wefft_status wf_find_platform(wefft_platform id, const wf_platform **platform) {
    *platform = platforms[id].table;
    return *platform ? WEFFT_OK : wf_fail(WEFFT_UNSUPPORTED, "%s", cuda_absence);
}

const wf_transport *wf_find_transport(int id) {
    return transports[id].table;
}

wefft_status wf_choose_transports(wefft_platform platform, wf_transport_set candidates,
                                  wf_transport_pair *pair) {
    char suitable[WF_OPTIONS_TEXT_SIZE] = "";
    char asked[WF_OPTIONS_TEXT_SIZE] = "";
    *pair = (wf_transport_pair){WF_NO_TRANSPORT, WF_NO_TRANSPORT};
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++) {
        bool is_wanted = (candidates.named & ~candidates.removed) >> id & 1;
        if (is_wanted)
            wf_append(asked, sizeof asked, "%s%s", *asked ? "+" : "", wf_transport_name(id));
        if (transports[id].platform != platform || !transports[id].table)
            continue;
        wf_append(suitable, sizeof suitable, "%s%s", *suitable ? ", " : "", wf_transport_name(id));
        int *place = transports[id].table->peer_buffer ? &pair->direct : &pair->messages;
        if (*place == WF_NO_TRANSPORT &&
            (is_wanted || (!candidates.named && !(candidates.removed >> id & 1))))
            *place = id;
    }
    if (pair->direct != WF_NO_TRANSPORT || pair->messages != WF_NO_TRANSPORT)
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
    for (size_t id = 0; id < sizeof platforms / sizeof *platforms; id++) {
        if (platforms[id].table)
            platforms[id].table->describe(file);
        else
            (void)fprintf(file, "GPUs: none\nengine cufft: missing: %s\n", cuda_absence);
    }
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++) {
        const wf_transport *table = transports[id].table;
        const char *absence = table ? NULL : cuda_absence;
        if (table && table->probe && table->probe() != WEFFT_OK)
            absence = wefft_error_message();
        (void)fprintf(file, "transport %s: %s%s\n", wf_transport_name(id),
                      absence ? "missing: " : "available", absence ? absence : "");
    }
}
