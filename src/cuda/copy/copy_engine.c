/* Sweeps that transform nothing: one kernel copies between the source and all pieces. */
#include "cuda/copy/copier.h"
#include "cuda/engine.h"

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    wf_copier *copier = compiled;
    *scratch_bytes = 0;
    copier->collects = sweep->flow != WF_SCATTERS;
    WF_TRY(wf_copier_add_pieces(copier, &sweep->source, sweep, chunk));
    return wf_copier_prepare(
        copier, device,
        (wf_copy_operation){copier->collects ? sweep->target_type : sweep->source_type,
                            copier->collects ? sweep->source_type : sweep->target_type,
                            sweep->scale, sweep->flow == WF_ADDS ? WF_ADD : WF_STORE});
}

static void discard(void *compiled) {
    wf_copier_free(compiled);
}

static wefft_status run(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch) {
    (void)scratch;
    const wf_copier *copier = compiled;
    return wf_copier_run(copier, stream, 0, copier->count, sources[0], targets);
}

const wf_cuda_engine wf_copy_engine = {
    .chunk_bytes = sizeof(wf_copier), .compile = compile, .discard = discard, .run = run};
