/* Grids as the nodes see them. */
#include "planner/nodes.h"

#include <string.h>

/* The layout in which each rank has its whole node's box. False if that is no box. */
static bool layout_of_nodes(const wf_layout *layout, int node_size, wf_layout *nodes) {
    wf_grid grid = layout->grid;
    if (wf_grid_size(&grid) != layout->ranks || layout->ranks % node_size != 0)
        return false;
    for (int d = 0; d < WF_AXES; d++) {
        int stride = grid.rank_stride[d];
        int span = stride * grid.parts[d];
        if (node_size % span == 0) {
            grid.parts[d] = grid.rank_stride[d] = 1;
        } else if (node_size % stride == 0 && span % node_size == 0) {
            grid.parts[d] = span / node_size;
            grid.rank_stride[d] = node_size;
        } else if (stride % node_size != 0) {
            return false;
        }
    }
    *nodes = wf_layout_of_grid(&grid, layout->ranks);
    nodes->is_bundled = true;
    for (int d = 0; d < WF_AXES; d++)
        nodes->slices[d] = grid.parts[d] > 1 ? layout->grid.parts[d] : 1;
    return true;
}

bool wf_stays_in_nodes(const wf_layout *from, const wf_layout *to, int node_size) {
    wf_layout before, after;
    return layout_of_nodes(from, node_size, &before) && layout_of_nodes(to, node_size, &after) &&
           memcmp(&before.grid, &after.grid, sizeof before.grid) == 0;
}

static bool cuts_alike(const wf_layout *a, const wf_layout *b, int axis) {
    return a->grid.parts[axis] == b->grid.parts[axis] &&
           a->grid.rank_stride[axis] == b->grid.rank_stride[axis] &&
           a->slices[axis] == b->slices[axis];
}

/* A node's ranks share out its box, by the parts that the `other` layout's nodes have of `axis`. */
static wf_layout shared_out(const wf_layout *nodes, const wf_layout *other, int axis,
                            int node_size) {
    wf_layout layout = *nodes;
    layout.whole &= ~(1U << axis);
    layout.grid.parts[axis] = node_size;
    layout.bundles[axis] = other->bundles[axis];
    layout.slices[axis] = other->slices[axis];
    return layout;
}

bool wf_find_aggregators(const wf_layout *from, const wf_layout *to, int node_size,
                         wf_aggregators *aggregators) {
    wf_layout before, after;
    if (from->regions || to->regions || node_size < 2 ||
        !layout_of_nodes(from, node_size, &before) || !layout_of_nodes(to, node_size, &after))
        return false;
    wf_axis_set scattered = before.whole & ~after.whole;
    wf_axis_set gathered = after.whole & ~before.whole;
    if (__builtin_popcount(scattered) != 1 || __builtin_popcount(gathered) != 1)
        return false;
    for (int d = 0; d < WF_AXES; d++)
        if (!wf_has_axis(scattered | gathered, d) && !cuts_alike(&before, &after, d))
            return false;
    int scattered_axis = __builtin_ctz(scattered);
    int gathered_axis = __builtin_ctz(gathered);
    *aggregators = (wf_aggregators){shared_out(&before, &after, scattered_axis, node_size),
                                    shared_out(&after, &before, gathered_axis, node_size),
                                    after.grid.parts[scattered_axis]};
    return true;
}
