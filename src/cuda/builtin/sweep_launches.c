/* A chunk is cut until every piece holds all or none of a part's lines. Where the pieces only cut
 * the lines themselves, as between slabs or pencils, that is one launch. */
#include "cuda/builtin/sweep_launches.h"

#include "core/lists.h"
#include "core/sizes.h"

/* One kernel serves nests up to this deep. */
enum { LEAST_LOOPS = 2 };

/* The source, the factor and the segments. */
enum { MOST_ARRAYS = 2 + WF_LAUNCH_SEGMENTS };

typedef struct {
    const wf_sweep *sweep;
    const wf_chunk *chunk;
    const wf_piece *pieces;
    int axis;
    const wf_sweep_launch *model;
    wf_sweep_launches *launches;
} cutter;

/* The arrays of a launch, with their strides in its units. */
typedef struct {
    int count;
    wf_sweep_array *array[MOST_ARRAYS];
    int64_t stride[MOST_ARRAYS][WF_AXES];
} array_list;

static int64_t width_of(wefft_type type) {
    return wf_is_complex(type) ? 2 : 1;
}

/* Returns the offset of the first line. The pass's axis becomes that of a line's parts. */
static int64_t add_array(const cutter *self, const wf_region *lines, const wf_view *view,
                         int64_t width, wf_sweep_array *array, array_list *arrays) {
    for (int d = 0; d < WF_AXES; d++)
        arrays->stride[arrays->count][d] = d == self->axis ? 1 : width * view->stride[d];
    array->step = width * view->stride[self->axis];
    arrays->array[arrays->count++] = array;
    wf_region first = *lines;
    first.start[self->axis] = view->region.start[self->axis];
    return wf_view_offset(view, &first);
}

/* The axis on which the lines lie closest together, if that is closer than their elements; or -1.
 */
static int across_axis(const cutter *self, const wf_region *lines, const wf_view *view) {
    int best = -1;
    int64_t least = view->region.count[self->axis] > 1 ? view->stride[self->axis] : INT64_MAX;
    for (int d = 0; d < WF_AXES; d++)
        if (d != self->axis && lines->count[d] > 1 && view->stride[d] > 0 &&
            view->stride[d] < least) {
            best = d;
            least = view->stride[d];
        }
    return best;
}

/* Outside the earlier loops, and as part of the last one where every array allows. */
static void add_loop(wf_sweep_launch *launch, const array_list *arrays, int axis, int64_t count) {
    long long *counts = launch->arguments.count;
    int last = launch->variant.loops - 1;
    bool merges = last >= 0;
    for (int i = 0; merges && i < arrays->count; i++)
        merges = arrays->stride[i][axis] == arrays->array[i]->stride[last] * counts[last];
    launch->arguments.lines *= count;
    if (merges) {
        counts[last] *= count;
        return;
    }
    counts[launch->variant.loops++] = count;
    for (int i = 0; i < arrays->count; i++)
        arrays->array[i]->stride[last + 1] = arrays->stride[i][axis];
}

/* A tile takes neighbours in the innermost loop. If both ends have a wish, the target's counts,
 * since a partial write costs more than a partial read. */
static void nest_loops(const cutter *self, wf_region lines, const wf_view *target,
                       wf_sweep_launch *launch, const array_list *arrays) {
    const wf_sweep *sweep = self->sweep;
    int wishes[] = {
        self->axis, across_axis(self, &lines, target), across_axis(self, &lines, &sweep->source),
        sweep->pointwise.happens ? across_axis(self, &lines, &sweep->pointwise.factor) : -1};
    enum { WISHES = sizeof wishes / sizeof *wishes };
    launch->variant.to.is_across = wishes[1] >= 0;
    launch->variant.from.is_across = wishes[2] >= 0;
    launch->variant.factor.is_across = wishes[3] >= 0;
    lines.count[self->axis] = wf_pass_parts(&sweep->passes[0]);
    wf_axis_order order = wf_view_order(&sweep->source);
    launch->arguments.lines = 1;
    for (int i = 0; i < WISHES + WF_AXES; i++) {
        int axis = i < WISHES ? wishes[i] : order.axis[WISHES + WF_AXES - 1 - i];
        if (axis < 0 || lines.count[axis] == 1)
            continue;
        add_loop(launch, arrays, axis, lines.count[axis]);
        lines.count[axis] = 1;
    }
    while (launch->variant.loops < LEAST_LOOPS)
        launch->arguments.count[launch->variant.loops++] = 1;
}

/* A factor's step is in elements, which may turn out to be complex. */
static bool is_wide(const wf_sweep_launch *launch, const array_list *arrays) {
    int64_t step = 0;
    for (int i = 0; i < arrays->count; i++)
        step = wf_max(step, arrays->array[i]->step);
    return launch->arguments.lines > INT32_MAX || step > UINT32_MAX / wf_element_bytes(WEFFT_C128);
}

/* Given an aligned address, for the elements from `start` to `end`. */
static bool has_pairs(const wf_sweep_variant *variant, wefft_type type, const wf_sweep_array *array,
                      int64_t start, int64_t end) {
    wf_line_variant line_variant = wf_line_variant_of(&variant->pass);
    if (wf_is_complex(type))
        return !variant->pass.r2r_kind;
    bool is_even = start % 2 == 0 && end % 2 == 0;
    for (int loop = 0; loop < variant->loops; loop++)
        is_even &= array->stride[loop] % 2 == 0;
    return line_variant == WF_EVEN_REAL_VARIANT && array->step == 1 && is_even;
}

/* Two rows of reals may lie anywhere. */
static bool may_have_pairs(wf_line_access access, wefft_type type) {
    return !access.has_rows || wf_is_complex(type);
}

static void find_pairs(wf_sweep_launch *launch) {
    wf_sweep_variant *variant = &launch->variant;
    const wf_sweep_arguments *arguments = &launch->arguments;
    variant->from.has_pairs =
        may_have_pairs(variant->from, variant->from_type) &&
        has_pairs(variant, variant->from_type, &arguments->from, 0,
                  wf_pass_count(&variant->pass, wf_side_before(variant->direction)));
    variant->to.has_pairs = may_have_pairs(variant->to, variant->to_type);
    for (int s = 0; s < launch->segment_count; s++)
        variant->to.has_pairs &= has_pairs(variant, variant->to_type, &arguments->to[s],
                                           arguments->start[s], arguments->end);
}

/* The pieces tile the chunk, so one of them has the element. */
static int64_t piece_with(const cutter *self, wf_region lines, int64_t element) {
    lines.start[self->axis] = element;
    lines.count[self->axis] = 1;
    int64_t piece = 0;
    while (!wf_region_meets(&self->pieces[piece].view.region, &lines))
        piece++;
    return piece;
}

/* Takes as many segments as fit, from *element on, and moves that past them. */
static void describe_launch(const cutter *self, const wf_region *lines, int64_t *element,
                            wf_sweep_launch *launch) {
    const wf_sweep *sweep = self->sweep;
    wf_sweep_arguments *arguments = &launch->arguments;
    array_list arrays = {0};
    launch->from_offset = add_array(self, lines, &sweep->source, width_of(sweep->source_type),
                                    &arguments->from, &arrays);
    if (sweep->pointwise.happens) {
        launch->factor_offset =
            add_array(self, lines, &sweep->pointwise.factor, 1, &arguments->factor, &arrays);
        arrays.stride[arrays.count - 1][self->axis] = 0; /* both parts of a line have one factor */
    }
    if (sweep->passes[0].twiddle.order) {
        wf_view indices = {0};
        indices.stride[sweep->passes[0].twiddle.axis] = 1;
        arguments->first_twiddled =
            add_array(self, lines, &indices, 1, &arguments->factor, &arrays);
    }
    launch->variant.segments = *element > 0 ? 2 : 1; /* a lone segment is a whole line */
    const wf_view *longest = NULL;
    do {
        int s = launch->segment_count++;
        launch->segments[s].piece = piece_with(self, *lines, *element);
        const wf_view *view = &self->pieces[launch->segments[s].piece].view;
        launch->segments[s].offset =
            add_array(self, lines, view, width_of(sweep->target_type), &arguments->to[s], &arrays);
        arguments->start[s] = (unsigned)*element;
        *element += view->region.count[self->axis];
        if (!longest || view->region.count[self->axis] > longest->region.count[self->axis])
            longest = view;
    } while (*element < lines->count[self->axis] && launch->segment_count < WF_LAUNCH_SEGMENTS);
    arguments->end = (unsigned)*element;
    for (int s = launch->segment_count; s < WF_LAUNCH_SEGMENTS; s++)
        arguments->start[s] = arguments->end;
    while (launch->variant.segments < launch->segment_count)
        launch->variant.segments *= 2;
    nest_loops(self, *lines, longest, launch, &arrays);
    launch->variant.is_wide = is_wide(launch, &arrays);
    find_pairs(launch);
}

/* Finds an edge of a piece that runs between some of the lines. */
static bool find_cut(const cutter *self, const wf_region *lines, int *axis, int64_t *before) {
    for (int64_t i = 0; i < self->chunk->piece_count; i++) {
        wf_region common = wf_region_intersect(&self->pieces[i].view.region, lines);
        for (int d = 0; d < WF_AXES && wf_region_volume(&common) > 0; d++)
            if (d != self->axis && common.count[d] < lines->count[d]) {
                *axis = d;
                *before = common.start[d] > lines->start[d] ? common.start[d] - lines->start[d]
                                                            : common.count[d];
                return true;
            }
    }
    return false;
}

static wefft_status add_launches(const cutter *self, wf_region lines) {
    int axis = 0;
    int64_t before = 0;
    while (find_cut(self, &lines, &axis, &before)) {
        wf_region first = lines;
        first.count[axis] = before;
        WF_TRY(add_launches(self, first));
        lines.start[axis] += before;
        lines.count[axis] -= before;
    }
    wf_sweep_launches *list = self->launches;
    for (int64_t element = 0; element < lines.count[self->axis];) {
        wf_sweep_launch *grown = wf_with_room(list->at, list->count, &list->room, sizeof *grown);
        if (!grown)
            return wf_out_of_memory("the launches of a sweep");
        list->at = grown;
        grown[list->count] = *self->model;
        describe_launch(self, &lines, &element, &grown[list->count++]);
    }
    return WEFFT_OK;
}

wefft_status wf_list_sweep_launches(const wf_sweep *sweep, const wf_chunk *chunk,
                                    const wf_sweep_launch *model, wf_sweep_launches *launches) {
    cutter self = {sweep, chunk,   &sweep->pieces[chunk->first_piece], sweep->passes[0].axis,
                   model, launches};
    return add_launches(&self, chunk->target);
}
