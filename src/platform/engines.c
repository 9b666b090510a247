/* Says which engines a platform has, and why it lacks the others. */
#include "platform/engines.h"

#include "core/error.h"
#include "core/options.h"

static const char left_out[] = "was not found or not wanted when Wefft was built";

wefft_status wf_settle_engine(wefft_platform platform, const wf_engine_entry *engines,
                              wf_engine_id *id) {
    if (*id == WF_ENGINE_AUTO)
        *id = WF_ENGINE_BUILTIN;
    const char *name = wf_engine_row(*id)->name;
    bool is_host = platform == WEFFT_HOST;
    if (!engines[*id].library)
        return wf_fail(WEFFT_UNSUPPORTED,
                       "engine %s needs the platform %s; on %s the engines are %s", name,
                       is_host ? "WEFFT_CUDA" : "WEFFT_HOST", is_host ? "the host" : "CUDA",
                       wf_list_engines(platform, " and ").text);
    if (!engines[*id].table)
        return wf_fail(WEFFT_UNSUPPORTED, "engine %s is missing: %s %s", name, engines[*id].library,
                       left_out);
    return WEFFT_OK;
}

void wf_describe_engines(wefft_platform platform, const wf_engine_entry *engines,
                         void (*describe)(const void *table, FILE *file), const char *absence,
                         FILE *file) {
    for (int id = 0; id < WF_ENGINE_COUNT; id++) {
        const wf_backend_row *row = wf_engine_row(id);
        if (!row->needs[platform])
            continue;
        bool shares_name = platform == WEFFT_CUDA && row->needs[WEFFT_HOST];
        (void)fprintf(file, "engine %s%s: ", row->name, shares_name ? " (CUDA)" : "");
        if (absence)
            (void)fprintf(file, "missing: %s\n", absence);
        else if (!engines[id].table)
            (void)fprintf(file, "missing: %s %s\n", engines[id].library, left_out);
        else
            describe(engines[id].table, file);
    }
}
