/* Sweeps that multiply in place by a run's factor: one copy from the factor onto the data. */
#include "cuda/copy/copier.h"
#include "cuda/engine.h"

#include "core/sizes.h"

/* Only a run tells the factor's type, so both are prepared. Real data has only real factors. */
typedef struct {
    const wf_pointwise *pointwise;
    wf_copier by_factor[2]; /* real, complex */
} pointwise_chunk;

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    pointwise_chunk *self = compiled;
    self->pointwise = &sweep->pointwise;
    *scratch_bytes = 0;
    for (int is_complex = 0; is_complex <= wf_is_complex(sweep->target_type); is_complex++) {
        wf_copier *copier = &self->by_factor[is_complex];
        wefft_type factor_type = wf_type_of(sweep->is_single, is_complex);
        WF_TRY(wf_copier_add_pieces(copier, &sweep->pointwise.factor, sweep, chunk));
        WF_TRY(wf_copier_prepare(
            copier, device, (wf_copy_operation){factor_type, sweep->target_type, 1, WF_MULTIPLY}));
    }
    return WEFFT_OK;
}

static void discard(void *compiled) {
    pointwise_chunk *self = compiled;
    wf_copier_free(&self->by_factor[0]);
    wf_copier_free(&self->by_factor[1]);
}

static wefft_status run(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch) {
    (void)sources;
    (void)scratch;
    const pointwise_chunk *self = compiled;
    const wf_pointwise_arguments *pointwise_arguments = self->pointwise->pointwise_arguments;
    const wf_copier *copier = &self->by_factor[wf_is_complex(pointwise_arguments->type)];
    return wf_copier_run(copier, stream, 0, copier->count, pointwise_arguments->factor, targets);
}

const wf_cuda_engine wf_pointwise_engine = {
    .chunk_bytes = sizeof(pointwise_chunk), .compile = compile, .discard = discard, .run = run};
