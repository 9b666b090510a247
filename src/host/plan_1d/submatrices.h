/* Line maps in the form that suits a tile. A map that only moves scalars is done by the load or the
 * store; any other is small dense submatrices, which each work on a few of the tile's vectors. */
#ifndef WF_HOST_PLAN_1D_SUBMATRICES_H
#define WF_HOST_PLAN_1D_SUBMATRICES_H

#include "platform/line_maps.h"

/* Submatrices of class c take and give 1 << c vectors. */
enum { WF_SUBMATRIX_CLASSES = 3 };

typedef struct {
    int64_t count;
    int32_t
        *places;   /* for each submatrix: the vectors that it takes, and then those that it gives */
    void *factors; /* for each: its matrix, row by row, in the tile's precision */
    int32_t *scalars; /* for each: those of the line that it takes, or gives */
} wf_submatrix_list;

/* One of the two maps. Places count from the start of a part's vectors, and WF_NO_COLUMN stands for
 * no scalar. */
typedef struct {
    /* If the map only moves scalars: the one in each place. Otherwise NULL, and all go through
     * submatrices. */
    int32_t *moved;
    wf_submatrix_list lists[WF_SUBMATRIX_CLASSES];
    int64_t zero_count;
    int32_t *zeros; /* what has no terms: places before the transform, and scalars after it */
} wf_submatrix_end;

typedef struct {
    wf_submatrix_end before, after;
    int64_t bytes; /* allocated */
} wf_submatrices;

/* Where the scalars of a line lie in a tile. */
typedef struct {
    bool single;
    const int32_t *slot;  /* the entry that holds each result of the complex transform */
    int64_t part_entries; /* the last of them is spare */
    int64_t input_count;
    int32_t *input, *output; /* get the tile's vector for each scalar, of all parts */
} wf_tile_places;

/* Whatever the status, the submatrices are passed to wf_submatrices_free. */
wefft_status wf_submatrices_make(const wf_line_maps *maps, const wf_tile_places *tile,
                                 wf_submatrices *submatrices);

/* Valid on zeroed submatrices. */
void wf_submatrices_free(wf_submatrices *submatrices);

#endif
