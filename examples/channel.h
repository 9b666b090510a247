/* The problem of both channel solvers: Poisson's equation for a pressure at cell centres, by second
 * differences. Axis 0 lies between two Neumann walls, and the others are periodic. */
#ifndef CHANNEL_H
#define CHANNEL_H

#include "example.h"

#include <math.h>

typedef struct {
    int64_t cells[3];
    double length[3];
    double stretch; /* from 0, a uniform grid, to below 1: crowds the cells at the walls */
} channel;

static inline double position(const channel *c, int axis, double index) {
    double part = index / (double)c->cells[axis];
    return c->length[axis] * (part - (axis ? 0 : c->stretch) * sin(2 * pi * part) / (2 * pi));
}

/* The weight of cell i + step in the second difference at cell i. Nothing passes through a wall. */
static inline double coupling(const channel *c, int axis, int64_t i, int step) {
    if (axis == 0 && (i + step < 0 || i + step >= c->cells[0]))
        return 0;
    double centre = (double)i + 0.5;
    double width = position(c, axis, centre + 0.5) - position(c, axis, centre - 0.5);
    return step / (width * (position(c, axis, centre + step) - position(c, axis, centre)));
}

/* Gives this rank's modes along a uniform axis the second difference's eigenvalues. */
static inline double *eigenvalues(const channel *c, const wefft_plan *plan, int axis) {
    int64_t count = wefft_plan_box(plan, WEFFT_OUT).count[axis];
    double *values = zeros(count), h = c->length[axis] / (double)c->cells[axis];
    check_local(wefft_plan_wavenumbers(plan, axis, c->length[axis], values));
    for (int64_t i = 0; i < count; i++)
        values[i] = -pow(2 * sin(values[i] * h / 2) / h, 2);
    return values;
}

/* The answer, from which the source is made. */
static inline double pressure_at(const channel *c, const int64_t index[3]) {
    double x[3];
    for (int d = 0; d < 3; d++)
        x[d] = position(c, d, (double)index[d] + 0.5) / c->length[d];
    return x[0] * x[0] + exp(x[0] * sin(2 * pi * x[1] + 1) + cos(2 * pi * (x[1] + x[2]) + 2));
}

static inline void fill_source(const channel *c, const wefft_box *box, double *source) {
    for (int64_t at = 0; at < volume_of(box); at++) {
        int64_t index[3];
        index_of(box, at, index);
        double here = pressure_at(c, index);
        source[at] = 0;
        for (int d = 0; d < 3; d++)
            for (int step = -1; step <= 1; step += 2) {
                int64_t next[3] = {index[0], index[1], index[2]};
                next[d] = (index[d] + step + c->cells[d]) % c->cells[d];
                source[at] += coupling(c, d, index[d], step) * (pressure_at(c, next) - here);
            }
    }
}

/* Collective. The equation leaves a constant open, so the error is the range of the differences. */
static inline bool verify(const channel *c, const wefft_box *box, const double *pressure) {
    double most[2] = {-INFINITY, -INFINITY}; /* of the difference, and of its negative */
    for (int64_t at = 0; at < volume_of(box); at++) {
        int64_t index[3];
        index_of(box, at, index);
        double difference = pressure[at] - pressure_at(c, index);
        most[0] = fmax(most[0], isnan(difference) ? INFINITY : difference);
        most[1] = fmax(most[1], -difference);
    }
    MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    double error = most[0] + most[1];
    bool is_right = error < 1e-10;
    if (my_rank() == 0)
        printf("%s: error %.1e\n", is_right ? "Verified" : "WRONG", error);
    return is_right;
}

#endif
