/* A layout: how a global array is shared among the ranks. */
#ifndef WF_GEOMETRY_LAYOUT_H
#define WF_GEOMETRY_LAYOUT_H

#include "geometry/region.h"

/* Axis d is cut into parts[d] near-equal parts, and rank r has part (r / rank_stride[d]) %
 * parts[d]. Ranks past the product of the parts have nothing. */
typedef struct {
    int parts[WF_AXES], rank_stride[WF_AXES];
} wf_grid;

/* Either a grid, which takes no memory per rank, or a list of every rank's region. A layout holds
 * no shape: an axis that it leaves whole may have any length, as an r2c axis has two. */
typedef struct {
    int ranks;
    wf_axis_set whole;
    wf_grid grid;             /* for a list: the grid that it resembles, or all parts 1 */
    const wf_region *regions; /* NULL for a grid; borrowed */
    /* For a grid: each axis is cut into near-equal slices, which go in equal bundles, and a part
     * has its share of those. Both are the number of parts, unless `is_bundled`. */
    bool is_bundled;
    int slices[WF_AXES], bundles[WF_AXES];
    /* For a grid: if not 0, axis 0 is cut at its multiples, and any rest joins the last of them. */
    int64_t granule;
    int64_t widest[WF_AXES]; /* for a list: the counts of its largest region */
} wf_layout;

/* Ranks run over the parts in C order. */
wf_grid wf_grid_in_c_order(const int parts[WF_AXES]);
int64_t wf_grid_size(const wf_grid *grid);

wf_layout wf_layout_of_grid(const wf_grid *grid, int ranks);

/* The regions tile `shape`. */
wf_layout wf_layout_of_list(const wf_region *regions, int ranks, const int64_t shape[WF_AXES]);

wf_region wf_layout_region(const wf_layout *layout, const int64_t shape[WF_AXES], int rank);

/* A region at the origin, with the counts of the layout's largest. */
wf_region wf_layout_largest(const wf_layout *layout, const int64_t shape[WF_AXES]);

/* The volume of that, over the mean. */
double wf_layout_imbalance(const wf_layout *layout, const int64_t shape[WF_AXES]);

bool wf_layout_equal(const wf_layout *a, const wf_layout *b, const int64_t shape[WF_AXES]);

/* The rank that holds an index inside the shape. */
int wf_layout_owner(const wf_layout *layout, const int64_t shape[WF_AXES],
                    const int64_t index[WF_AXES]);

/* Lists the ranks whose regions meet `region`. For a grid, time and memory follow their number
 * alone. The caller frees *ranks. */
wefft_status wf_layout_owners(const wf_layout *layout, const int64_t shape[WF_AXES],
                              const wf_region *region, int **ranks, int *count);

#endif
