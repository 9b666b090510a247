/* The tables of platforms and transports. */
#include "runner/backends.h"

#include "core/error.h"
#include "core/text.h"
#include "platform/engines.h"

extern const wf_platform wf_host_platform, wf_cuda_platform;

#ifdef WF_HAVE_CUDA
#include "cuda/driver/faults.h"
#endif

enum { PLATFORMS = 2 };

static const char cuda_absence[] = "this build of Wefft has no CUDA platform: CUDA's headers were "
                                   "not found or not wanted, so no GPU can be used";

static const struct {
    const char *name;
    const wf_platform *table;
    const char *needs;
} platforms[PLATFORMS] = {
    [WEFFT_HOST] = {"host", WF_WITH_HOST(wf_host_platform)},
    [WEFFT_CUDA] = {"CUDA", WF_WITH_CUDA(wf_cuda_platform)},
};

#define DECLARE_ROW(id, name, is_mpi, tables) tables
#define DECLARE(table, needs) extern const wf_transport table;
WF_TRANSPORTS(DECLARE_ROW, DECLARE, DECLARE)

#define ROW(id, name, is_mpi, tables) {tables},
#define ON_HOST(table, needs) [WEFFT_HOST] = {WF_WITH_##needs(table)},
#define ON_CUDA(table, needs) [WEFFT_CUDA] = {WF_WITH_##needs(table)},
static const struct {
    const wf_transport *table;
    const char *headers;
} transports[WF_TRANSPORT_COUNT][PLATFORMS] = {WF_TRANSPORTS(ROW, ON_HOST, ON_CUDA)};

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
    return wf_transport_row(id)->needs[platform];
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

static void describe_absent_gpus(FILE *file) {
    (void)fputs("GPUs: none\n", file);
    wf_describe_engines(WEFFT_CUDA, NULL, NULL, cuda_absence, file);
}

void wf_describe_backends(FILE *file) {
    for (int id = 0; id < PLATFORMS; id++) {
        if (platforms[id].table)
            platforms[id].table->describe(file);
        else
            describe_absent_gpus(file);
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
