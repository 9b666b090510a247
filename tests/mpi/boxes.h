/* Boxes such as users bring, and what must hold for the boxes of a plan. */
#ifndef TESTS_BOXES_H
#define TESTS_BOXES_H

#include "chance.h"

#include <wefft.h>

typedef enum {
    BOXES_DEFAULT, /* the library's, or those in the problem */
    BOXES_BRICKS,  /* a grid over any axes */
    BOXES_CUTS     /* recursive uneven cuts */
} box_style;

int64_t box_volume(const wefft_box *box, int ndim);

/* Spreads the prime factors of `ranks` over `length` axes. */
void draw_grid(chance *source, int ranks, int length, int *grid);

/* This rank's box in a tiling drawn from the seed. The boxes may be shuffled among the ranks, some
 * may be empty, and each rank has strides of its own: dense, permuted, or with gaps. */
wefft_box draw_box(MPI_Comm comm, const wefft_problem *problem, wefft_side side, box_style style,
                   uint64_t seed);

/* Collective. The caller frees the list, which is in rank order. */
wefft_box *gather_boxes(MPI_Comm comm, const wefft_plan *plan, wefft_side side);

/* Collective. The plan's boxes must tile the array and span the bytes it reports. They must be the
 * user's, or else dense and in C order. */
void check_boxes(MPI_Comm comm, const wefft_plan *plan, const wefft_problem *problem,
                 wefft_side side);

#endif
