/* The boxes that users bring. */
#include "boxes.h"

enum { GHOST_WIDTH = 2 };

const char *const layout_names[] = {"default", "padded", "swapped", "natural",
                                    "fortran", "ghosts", "bricks",  NULL};

void interleave_fields(wefft_box *box, const wefft_problem *problem) {
    if (problem->batch <= 1)
        return;
    for (int d = 0; d < problem->ndim; d++)
        box->stride[d] *= problem->batch;
    box->field_stride = 1;
}

static void cut(const entry *self, wefft_side side, const int64_t *shape, wefft_box *box) {
    int ndim = self->problem.ndim, rank = 0, ranks = 0, grid[WEFFT_MAX_DIMS] = {0};
    MPI_Comm_rank(self->comm, &rank);
    MPI_Comm_size(self->comm, &ranks);
    int axis = side == WEFFT_OUT && self->layout != BOXES_NATURAL && ndim > 1;
    for (int d = 0; d < ndim && self->layout != BOXES_BRICKS; d++)
        grid[d] = d == axis ? ranks : 1;
    MPI_Dims_create(ranks, ndim, grid);
    *box = wefft_split(ndim, shape, grid, rank);
    box->field_stride = 0;
}

static void add_margins(wefft_box *box, int ndim) {
    for (int d = ndim - 2; d >= 0; d--)
        box->stride[d] = box->stride[d + 1] * (box->count[d + 1] + 2 * (int64_t)GHOST_WIDTH);
}

static void reverse(int64_t *values, int count) {
    for (int low = 0, high = count - 1; low < high; low++, high--) {
        int64_t kept = values[low];
        values[low] = values[high];
        values[high] = kept;
    }
}

/* The same memory, with the axes numbered from the fastest. */
static void mirror(entry *self, wefft_box boxes[2]) {
    int ndim = self->problem.ndim;
    reverse(self->problem.shape, ndim);
    for (int d = 0; d < ndim; d++)
        self->problem.kind[d] = d == 0 && has_real_input(self) ? WEFFT_RFFT : WEFFT_FFT;
    for (wefft_box *box = boxes; box < boxes + 2; box++) {
        reverse(box->start, ndim);
        reverse(box->count, ndim);
        reverse(box->stride, ndim);
    }
}

void lay_out_boxes(entry *self, wefft_box boxes[2]) {
    int ndim = self->problem.ndim, last = ndim - 1;
    int64_t modes[WEFFT_MAX_DIMS];
    wefft_problem_output(&self->problem, NULL, modes);
    wefft_box *in = &boxes[WEFFT_IN], *out = &boxes[WEFFT_OUT];
    cut(self, WEFFT_IN, self->problem.shape, in);
    cut(self, WEFFT_OUT, modes, out);
    bool is_fftws = self->layout <= BOXES_NATURAL;
    bool pads = is_fftws && has_real_input(self) && self->problem.in_place;
    lay_out_rows(in, ndim, pads ? 2 * modes[last] : in->count[last]);
    lay_out_rows(out, ndim, out->count[last]);
    if (self->layout == BOXES_SWAPPED && ndim > 1) {
        out->stride[0] = out->stride[1];
        out->stride[1] *= out->count[0];
    }
    for (wefft_box *box = boxes; box < boxes + 2; box++) {
        if (self->layout == BOXES_GHOSTS)
            add_margins(box, ndim);
        if (is_fftws)
            interleave_fields(box, &self->problem);
    }
    if (self->layout == BOXES_FORTRAN)
        mirror(self, boxes);
}
