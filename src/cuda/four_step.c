/* Launching the kernel of a split line's twiddle and Hermitian step. */
#include "cuda/four_step.h"

#include "core/sizes.h"
#include "core/text.h"
#include "cuda/engine.h"

wf_cuda_kernel wf_four_step_kernel(wefft_type type, wf_four_step_task task, int fast_axis) {
    wf_cuda_kernel kernel = wf_scalar_kernel(&wf_four_step_source, type);
    wf_append(kernel.definitions, sizeof kernel.definitions, " -DTASK=%d -DFAST_AXIS=%d", (int)task,
              fast_axis);
    kernel.starts_early = true;
    return kernel;
}

static int fast_axis_of(const wf_view *matrix) {
    return matrix->stride[1] < matrix->stride[0];
}

static wefft_status acquire_kernel(const wf_device *device, const wf_sweep *sweep,
                                   wf_four_step_task task, wf_module **module) {
    const wf_view *matrix = task == WF_FROM_HALF_SPECTRUM ? &sweep->pieces->view : &sweep->source;
    wf_cuda_kernel kernel = wf_four_step_kernel(sweep->source_type, task, fast_axis_of(matrix));
    return wf_module_acquire(device, &kernel, module);
}

/* Adds the box of the matrix to the arguments. */
static wefft_status launch(wf_device *device, const wf_module *module, CUstream stream,
                           const wf_view *box, wf_four_step_arguments *arguments) {
    static const int axes[] = {0, 1, WF_BATCH_AXIS};
    for (int i = 0; i < 3; i++) {
        arguments->start[i] = box->region.start[axes[i]];
        arguments->count[i] = box->region.count[axes[i]];
        arguments->stride[i] = box->stride[axes[i]];
    }
    int64_t blocks = arguments->count[2];
    for (int i = 0; i < 2; i++) {
        arguments->tiles[i] = (unsigned)wf_divide_up(arguments->count[i], WF_MATRIX_TILE_SIDE);
        blocks *= arguments->tiles[i];
    }
    return wf_module_enqueue(module, device, stream, blocks, arguments);
}

wefft_status wf_separate_twiddle_make(wf_separate_twiddle *twiddle, wf_device *device,
                                      const wf_sweep *sweep) {
    *twiddle = (wf_separate_twiddle){.device = device, .sweep = sweep};
    WF_TRY(wf_sweep_tables_add_twiddle(&twiddle->tables, device, sweep));
    return acquire_kernel(device, sweep, WF_TWIDDLE, &twiddle->module);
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
    wf_four_step_arguments arguments = {.matrix = (char *)source +
                                                  offset * wf_element_bytes(sweep->source_type),
                                        .twiddles = twiddle->tables.addresses.four_step};
    return launch(twiddle->device, twiddle->module, stream, &box, &arguments);
}

typedef struct {
    wf_device *device;
    const wf_sweep *sweep;
    wf_module *module;
} hermitian_chunk;

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    (void)chunk;
    hermitian_chunk *self = compiled;
    *self = (hermitian_chunk){.device = device, .sweep = sweep};
    *scratch_bytes = 0;
    return acquire_kernel(device, sweep,
                          sweep->direction == WEFFT_FORWARD ? WF_TO_HALF_SPECTRUM
                                                            : WF_FROM_HALF_SPECTRUM,
                          &self->module);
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
    wf_four_step_arguments arguments = {.matrix = is_forward ? sources[0] : targets[0],
                                        .line = is_forward ? targets[0] : sources[0],
                                        .line_start = line->region.start[0],
                                        .line_stride = line->stride[0],
                                        .field_stride = line->stride[WF_BATCH_AXIS],
                                        .first_length = sweep->hermitian.first,
                                        .length = sweep->hermitian.first * sweep->hermitian.second};
    return launch(self->device, self->module, stream,
                  is_forward ? &sweep->source : &sweep->pieces->view, &arguments);
}

const wf_cuda_engine wf_hermitian_engine = {
    .chunk_bytes = sizeof(hermitian_chunk), .compile = compile, .discard = discard, .run = run};
