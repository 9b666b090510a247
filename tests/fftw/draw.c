/* Drawing a program's problem, which now and then is one that FFTW refuses. */
#include "program.h"

#include "../mpi/chance.h"

ptrdiff_t held_length(const program *self, int side, int axis) {
    bool is_halved = axis == self->ndim - 1 && self->family == (side ? R2C : C2R);
    return is_halved ? self->shape[axis] / 2 + 1 : self->shape[axis];
}

int cut_axis(const program *self, int side) {
    if (self->family == TRANSPOSE)
        return side;
    return self->ndim > 1 &&
           self->flags & (side ? FFTW_MPI_TRANSPOSED_OUT : FFTW_MPI_TRANSPOSED_IN);
}

int scalars_per_element(const program *self, int side) {
    return self->family == DFT || self->family == (side ? R2C : C2R) ? 2 : 1;
}

/* FFTW itself crashes on a line of one point, and takes minutes to refuse many axes. */
static void draw_shape(chance *source, program *self) {
    static const int axes[] = {2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 5, 8, MOST_AXES};
    self->ndim = self->family == TRANSPOSE ? 2 : axes[draw_between(source, 0, 15)];
    int longest = self->ndim == 2   ? 48
                  : self->ndim == 3 ? 20
                  : self->ndim < 6  ? 7
                  : self->ndim < 9  ? 3
                                    : 2;
    if (self->ndim <= 3 && one_in(source, 25))
        longest *= self->ndim == 2 ? 12 : 4;
    for (int d = 0; d < self->ndim; d++) {
        self->shape[d] =
            draw_between(source, d == (int)(self->seed % 2) || self->seed % 3 ? 2 : 1, longest);
        self->kinds[d] = (fftw_r2r_kind)draw_between(source, 0, one_in(source, 3) ? 2 : 10);
        if (self->ndim > 3 && self->kinds[d] == FFTW_REDFT00)
            self->shape[d] += self->shape[d] == 1;
    }
    if (self->family == DFT && one_in(source, 4)) {
        self->ndim = 1;
        self->shape[0] = one_in(source, 6) ? (ptrdiff_t)draw_between(source, 256, 300) * 256
                                           : draw_between(source, 2, 500);
    }
}

static void draw_flags(chance *source, program *self) {
    static const unsigned others[] = {0, 0, FFTW_DESTROY_INPUT, FFTW_UNALIGNED};
    static const unsigned of_lines[] = {0, 0, FFTW_MPI_SCRAMBLED_IN, FFTW_MPI_SCRAMBLED_OUT};
    self->flags = FFTW_ESTIMATE | others[draw_between(source, 0, 3)];
    if (self->ndim == 1)
        self->flags |= of_lines[draw_between(source, 0, 3)];
    if (self->ndim > 1 && self->family != R2C && one_in(source, 2))
        self->flags |= FFTW_MPI_TRANSPOSED_IN;
    if (self->ndim > 1 && self->family != C2R && one_in(source, 2))
        self->flags |= FFTW_MPI_TRANSPOSED_OUT;
    if (one_in(source, 25))
        self->flags |= FFTW_MPI_SCRAMBLED_IN << draw_between(source, 0, 3);
}

/* With a block that is all of axis 1, FFTW's query tells every rank that it holds the axis. */
static void draw_blocks(chance *source, program *self) {
    int ranks = 1;
    MPI_Comm_size(self->comm, &ranks);
    for (int side = 0; side < 2; side++) {
        ptrdiff_t length = held_length(self, side, cut_axis(self, side));
        ptrdiff_t least = (length + ranks - 1) / ranks;
        if (one_in(source, 3))
            self->block[side] = draw_between(source, least, one_in(source, 2) ? least + 1 : length);
        if (one_in(source, 40))
            self->block[side] = least - 1;
        if (cut_axis(self, side) == 1 && self->block[side] >= length)
            self->block[side] = 0;
    }
}

program draw_program(uint64_t seed, MPI_Comm comm) {
    static const family families[] = {DFT, DFT, DFT, R2C, C2R, R2R, R2R, TRANSPOSE};
    chance source = chance_for(seed, 'F');
    program self = {seed, comm, .family = families[draw_between(&source, 0, 7)], .fields = 1};
    self.form = one_in(&source, 2) ? ADVANCED : (call_form)draw_between(&source, 1, 2);
    self.sign = one_in(&source, 2) ? FFTW_FORWARD : FFTW_BACKWARD;
    self.is_single = one_in(&source, 2);
    self.in_place = one_in(&source, 2);
    self.has_new_arrays = one_in(&source, 2);
    draw_shape(&source, &self);
    draw_flags(&source, &self);
    if (self.form == FIXED_AXES && self.ndim > 3)
        self.form = ANY_AXES;
    if (self.form == ADVANCED)
        self.fields = draw_between(&source, 1, 6);
    if (self.form == ADVANCED && self.ndim > 1)
        draw_blocks(&source, &self);
    return self;
}
