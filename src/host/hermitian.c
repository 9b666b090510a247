/* Copying between the rows of a split real line's matrix and its half spectrum. */
#include "host/hermitian.h"

#include "planner/hermitian.h"

#include <string.h>

/* Complex elements, `step` bytes apart. */
typedef struct {
    char *first;
    int64_t step;
} run;

static run moved_on(run elements, int64_t count) {
    return (run){elements.first + count * elements.step, elements.step};
}

/* Multiplies the real parts by one factor, and the imaginary parts by another. */
static void copy_scaled(run from, run to, int64_t count, double re, double im, bool is_single) {
    for (int64_t i = 0; i < count && is_single; i++) {
        const float *x = (const float *)moved_on(from, i).first;
        memcpy(moved_on(to, i).first, (float[]){x[0] * (float)re, x[1] * (float)im},
               sizeof(float[2]));
    }
    for (int64_t i = 0; i < count && !is_single; i++) {
        const double *x = (const double *)moved_on(from, i).first;
        memcpy(moved_on(to, i).first, (double[]){x[0] * re, x[1] * im}, sizeof(double[2]));
    }
}

/* For a frequency that is its own conjugate. */
static void copy_real_part(run from, run to, size_t scalar_bytes) {
    memcpy(to.first, from.first, scalar_bytes);
    memset(to.first + scalar_bytes, 0, scalar_bytes);
}

/* `spectrum` begins at the row's frequency, and goes the row's way. */
static void copy_row(const wf_sweep *sweep, int64_t index, run row, run spectrum) {
    wf_split split = sweep->hermitian;
    bool is_forward = sweep->direction == WEFFT_FORWARD, is_odd = index % 2;
    size_t scalar_bytes = (size_t)wf_scalar_bytes(sweep->source_type);
    run from = is_forward ? row : spectrum, to = is_forward ? spectrum : row;
    int64_t frequency = wf_row_frequency(split, index), length = split.first * split.second;
    int64_t last = (split.first - (is_forward && is_odd)) / 2;
    copy_scaled(moved_on(from, 1), moved_on(to, 1), last, 1, is_odd ? -1 : 1, sweep->is_single);
    if (!is_odd && 2 * (frequency + last) == length)
        copy_real_part(moved_on(from, last), moved_on(to, last), scalar_bytes);
    if (frequency == 0 || 2 * frequency == length)
        copy_real_part(from, to, scalar_bytes);
    else if (!is_odd)
        copy_scaled(from, to, 1, is_forward ? 1 : 2, is_forward ? 1 : 2, sweep->is_single);
    else if (!is_forward)
        memset(to.first, 0, 2 * scalar_bytes);
}

void wf_run_hermitian_step(const wf_sweep *sweep, const wf_array *source, const wf_array *target,
                           wf_sharer *sharer) {
    const wf_array *matrix = sweep->direction == WEFFT_FORWARD ? source : target;
    const wf_array *line = sweep->direction == WEFFT_FORWARD ? target : source;
    const wf_region *box = &matrix->view->region;
    const int64_t *in_matrix = matrix->view->stride, *in_line = line->view->stride;
    int64_t bytes = wf_element_bytes(sweep->source_type), rows = box->count[0];
    for (wf_work_range taken; wf_take_work(sharer, rows * box->count[WF_BATCH_AXIS], &taken);)
        for (int64_t i = taken.begin; i < taken.end; i++) {
            int64_t field = i / rows, index = box->start[0] + i % rows;
            int64_t place = wf_row_frequency(sweep->hermitian, index) - line->view->region.start[0];
            int64_t row_offset = field * in_matrix[WF_BATCH_AXIS] + i % rows * in_matrix[0];
            int64_t line_offset = field * in_line[WF_BATCH_AXIS] + place * in_line[0];
            copy_row(sweep, index, (run){matrix->first + row_offset * bytes, in_matrix[1] * bytes},
                     (run){line->first + line_offset * bytes,
                           (index % 2 ? -bytes : bytes) * in_line[0]});
        }
}
