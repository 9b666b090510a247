/* Regions of a global array, and views: regions that are laid out in memory. */
#ifndef WF_GEOMETRY_REGION_H
#define WF_GEOMETRY_REGION_H

#include <wefft.h>

/* Every region has this many axes. Those past the problem's have start 0 and count 1, but for the
 * last, which counts the fields of a batch. */
enum { WF_BATCH_AXIS = WEFFT_MAX_DIMS, WF_AXES };

/* A set of axes: bit d stands for axis d. */
typedef unsigned wf_axis_set;

typedef struct {
    int64_t start[WF_AXES], count[WF_AXES];
} wf_region;

/* Strides count elements, from the region's first one. They are positive on every axis whose
 * count is above 1, and mean nothing on the others. */
typedef struct {
    wf_region region;
    int64_t stride[WF_AXES];
} wf_view;

/* Axes from the outermost to the fastest. */
typedef struct {
    int axis[WF_AXES];
} wf_axis_order;

static inline bool wf_has_axis(wf_axis_set axes, int axis) {
    return (axes >> axis) & 1U;
}

wf_region wf_region_whole(const int64_t shape[WF_AXES]);
int64_t wf_region_volume(const wf_region *region);
wf_region wf_region_intersect(const wf_region *a, const wf_region *b);

/* With so many more indices at both ends of each axis. An empty region stays as it is. */
wf_region wf_region_widened(const wf_region *region, const int64_t width[WF_AXES]);

/* Whether they have an element in common. */
bool wf_region_meets(const wf_region *a, const wf_region *b);

/* All empty regions are equal. */
bool wf_region_equal(const wf_region *a, const wf_region *b);

/* Part `index` when `axis` is cut into `parts` near-equal parts, the larger ones first. */
wf_region wf_region_part(const wf_region *region, int axis, int64_t parts, int64_t index);

/* Writes "[0,4)x[2,8)" into `text`, and returns it. */
enum { WF_REGION_TEXT_SIZE = WF_AXES * 44 };
const char *wf_region_format(const wf_region *region, int ndim, char text[WF_REGION_TEXT_SIZE]);

/* The batch is outermost. */
wf_axis_order wf_c_order(void);

/* The others keep their order. Place 0 is the outermost. */
wf_axis_order wf_order_with_axis_at(const wf_axis_order *base, int axis, int place);

wf_view wf_view_dense(const wf_region *region, const wf_axis_order *order);

/* The view's axes by falling stride. Axes with a count of 1 or 0 come first. */
wf_axis_order wf_view_order(const wf_view *view);

/* Elements from the view's first one to just past its last; 0 when it is empty. */
int64_t wf_view_span(const wf_view *view);

/* Elements from the view's first one to the first one of `part`. */
int64_t wf_view_offset(const wf_view *view, const wf_region *part);

/* The same memory, narrowed to `part`. It begins at wf_view_offset(view, part). */
wf_view wf_view_narrow(const wf_view *view, const wf_region *part);

/* Whether both give every element of one region the same offset. */
bool wf_view_equal(const wf_view *a, const wf_view *b);

#endif
