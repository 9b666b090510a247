/* Boxes such as users bring, and what must hold for the boxes of a plan. */
#ifndef TESTS_BOXES_H
#define TESTS_BOXES_H

#include "chance.h"

#include <wefft.h>

typedef enum {
    BOXES_DEFAULT,    /* the library's, or those in the problem */
    BOXES_BRICKS,     /* a grid over any axes */
    BOXES_CUTS,       /* recursive uneven cuts */
    BOXES_INTERLEAVED /* dense bricks, with the fields of an element side by side */
} box_style;

int64_t box_volume(const wefft_box *box, int ndim);

/* The elements from a box's first to just past its last, in one field. */
int64_t box_span(const wefft_box *box, int ndim);

/* A walk over the elements of a box, in C order and field after field. It starts all zero. */
typedef struct {
    int64_t visited; /* this one included */
    int64_t number;  /* of the field */
    int64_t index[WEFFT_MAX_DIMS], offset;
} cell;

bool next_cell(cell *at, const wefft_box *box, int ndim, int64_t fields);

/* Spreads the prime factors of `ranks` over `length` axes. */
void draw_grid(chance *source, int ranks, int length, int *grid);

/* This rank's box in a tiling drawn from the seed. The boxes may be shuffled among the ranks, some
 * may be empty, and each rank has strides of its own: dense, permuted, or with gaps, and
 * with the fields anywhere among the axes. */
wefft_box draw_box(MPI_Comm comm, const wefft_problem *problem, wefft_side side, box_style style,
                   uint64_t seed);

/* The same, with strides that leave room for margins of these widths. */
wefft_box draw_interior(MPI_Comm comm, const wefft_problem *problem, wefft_side side,
                        box_style style, uint64_t seed, const int64_t *widths);

/* Collective. The caller frees the list, which is in rank order. */
wefft_box *gather_boxes(MPI_Comm comm, const wefft_plan *plan, wefft_side side);

/* Collective. The plan's boxes must tile the array and span the bytes it reports. They must be the
 * user's, or else dense and in C order, and those that the queries give. */
void check_boxes(MPI_Comm comm, const wefft_plan *plan, const wefft_problem *problem,
                 wefft_side side);

#endif
