/* Launching the kernel of a split line's twiddle and Hermitian step. */
#include "cuda/four_step.h"

#include "core/sizes.h"
#include "cuda/engine.h"

static wefft_status acquire_kernel(const wf_device *device, const wf_sweep *sweep,
                                   wf_module **module) {
    wf_cuda_kernel kernel = wf_scalar_kernel(&wf_four_step_source, sweep->source_type);
    return wf_module_acquire(device, &kernel, module);
}

/* Adds the box of the matrix to the arguments. */
static wefft_status launch(const wf_module *module, CUstream stream, const wf_view *box,
                           wf_four_step_arguments *arguments) {
    static const int axes[] = {0, 1, WF_BATCH_AXIS};
    for (int i = 0; i < 3; i++) {
        arguments->start[i] = box->region.start[axes[i]];
        arguments->count[i] = box->region.count[axes[i]];
        arguments->stride[i] = box->stride[axes[i]];
    }
    arguments->fast_axis = box->stride[1] < box->stride[0];
    return wf_module_launch(module, stream,
                            wf_divide_up(wf_region_volume(&box->region), WF_BLOCK_THREADS), 0,
                            arguments);
}

wefft_status wf_separate_twiddle_make(wf_separate_twiddle *twiddle, wf_device *device,
                                      const wf_sweep *sweep) {
    *twiddle = (wf_separate_twiddle){.device = device, .sweep = sweep};
    WF_TRY(wf_sweep_tables_add_twiddle(&twiddle->tables, device, sweep));
    return acquire_kernel(device, sweep, &twiddle->module);
}

void wf_separate_twiddle_free(wf_separate_twiddle *twiddle) {
    wf_sweep_tables_free(&twiddle->tables, twiddle->device);
    wf_module_release(twiddle->module);
}

wefft_status wf_separate_twiddle_run(const wf_separate_twiddle *twiddle, CUstream stream, int chunk,
                                     void *source) {
    const wf_sweep *sweep = twiddle->sweep;
    wf_view box = wf_view_narrow(&sweep->source, &sweep->chunks[chunk].source);
    int64_t offset = wf_view_offset(&sweep->source, &box.region);
    wf_four_step_arguments arguments = {.operation = WF_TWIDDLE,
                                        .matrix = (char *)source +
                                                  offset * wf_element_bytes(sweep->source_type),
                                        .twiddles = twiddle->tables.addresses.four_step};
    return launch(twiddle->module, stream, &box, &arguments);
}

typedef struct {
    const wf_sweep *sweep;
    wf_module *module;
} hermitian_chunk;

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    (void)chunk;
    hermitian_chunk *self = compiled;
    self->sweep = sweep;
    *scratch_bytes = 0;
    return acquire_kernel(device, sweep, &self->module);
}

static void discard(void *compiled) {
    wf_module_release(((hermitian_chunk *)compiled)->module);
}

static wefft_status run(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch) {
    (void)scratch;
    const hermitian_chunk *self = compiled;
    const wf_sweep *sweep = self->sweep;
    bool is_forward = sweep->direction == WEFFT_FORWARD;
    const wf_view *line = is_forward ? &sweep->pieces->view : &sweep->source;
    wf_four_step_arguments arguments = {.operation = is_forward ? WF_TO_HALF_SPECTRUM
                                                                : WF_FROM_HALF_SPECTRUM,
                                        .matrix = is_forward ? sources[0] : targets[0],
                                        .line = is_forward ? targets[0] : sources[0],
                                        .line_start = line->region.start[0],
                                        .line_stride = line->stride[0],
                                        .field_stride = line->stride[WF_BATCH_AXIS],
                                        .first_length = sweep->hermitian.first,
                                        .length = sweep->hermitian.first * sweep->hermitian.second};
    return launch(self->module, stream, is_forward ? &sweep->source : &sweep->pieces->view,
                  &arguments);
}

const wf_cuda_engine wf_hermitian_engine = {
    .chunk_bytes = sizeof(hermitian_chunk), .compile = compile, .discard = discard, .run = run};
