/* The four-step split of a long 1-D Fourier problem into a 2-D one, its matrix.
 *
 * The matrix is the input in Fortran order, and the output in C order: the transform along axis 1,
 * a twiddle, and the transform along axis 0 lead from one to the other. A run of the line is a box
 * of the matrix if it is aligned: made of whole columns of the input, or whole rows of the output.
 * Real data halves axis 1; see planner/hermitian.h. */
#ifndef WF_PLANNER_SPLIT_H
#define WF_PLANNER_SPLIT_H

#include "planner/global_plan.h"

/* Of a problem of one long axis, whose kind is a whole Fourier transform or none; else zeroed. The
 * lengths follow from the line's, its type and the platform, as the same bits require.
 */
wf_split wf_split_of(const wf_problem *problem);

/* The ranks among which default boxes share a split line: all, or one if that is faster. */
int wf_default_parts(wf_split split, int ranks);

/* Near-even aligned runs on the first `parts` ranks. */
wf_layout wf_aligned_runs(wf_split split, wefft_side side, int parts, int ranks);

/* The ranks that share a split line: all, unless the first has the whole of both sides. */
int wf_split_parts(const wf_global_plan *line);

/* The global plan of a split line's matrix, with the same decomposition. Its boxes are the aligned
 * runs. */
wf_global_plan wf_matrix_global_plan(const wf_global_plan *line);

/* The memory of a rank's aligned run as its box of the matrix. */
wf_view wf_matrix_view(const wf_global_plan *matrix, wefft_side side, int rank, const wf_view *run);

#endif
