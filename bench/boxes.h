/* The boxes that users bring. */
#ifndef BENCH_BOXES_H
#define BENCH_BOXES_H

#include "contender.h"

/* By box_layout, and ended by NULL. */
extern const char *const layout_names[];

/* Sets this rank's boxes for the entry's layout, which is not the default one. For Fortran's order
 * it first mirrors the entry's problem. */
void lay_out_boxes(entry *self, wefft_box boxes[2]);

/* Makes the fields of a batch the innermost axis of a box that has strides for one. */
void interleave_fields(wefft_box *box, const wefft_problem *problem);

#endif
