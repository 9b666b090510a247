/* A chunk is cut until every piece holds all or none of a part's lines. Where the pieces only cut
 * the lines themselves, as between slabs or pencils, that is one launch. */
#include "cuda/builtin/sweep_launches.h"

#include "core/lists.h"
#include "core/sizes.h"
#include "cuda/copy/launch_model.h"

/* One kernel serves nests up to this deep. */
enum { LEAST_LOOPS = 2 };

/* The source, the factor and the segments. */
enum { MOST_ARRAYS = 2 + WF_LAUNCH_SEGMENTS };

typedef struct {
    const wf_sweep *sweep;
    const wf_chunk *chunk;
    const wf_piece *pieces;
    int axis;
    wf_loop_order loops;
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
        if (d != self->axis && !wf_has_axis(self->loops.outer, d) && lines->count[d] > 1 &&
            view->stride[d] > 0 && view->stride[d] < least) {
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
    launch->arguments.lines = 1;
    for (int i = 0; i < WISHES + WF_AXES; i++) {
        int axis = i < WISHES ? wishes[i] : self->loops.order.axis[WISHES + WF_AXES - 1 - i];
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

static bool is_ragged(wf_line_access access, const wf_sweep_array *array, wefft_type type) {
    return access.is_across && array->step * wf_scalar_bytes(type) % WF_SECTOR_BYTES != 0;
}

static void find_dense_ends(wf_sweep_launch *launch) {
    wf_sweep_variant *variant = &launch->variant;
    const wf_sweep_arguments *arguments = &launch->arguments;
    bool is_one_loop = arguments->count[0] == arguments->lines;
    variant->from.is_dense = is_one_loop && !variant->from.has_rows && !variant->from.is_across &&
                             arguments->from.step == width_of(variant->from_type);
    variant->to.is_dense = is_one_loop && !variant->to.has_rows && !variant->to.is_across &&
                           variant->segments == 1 &&
                           arguments->to->step == width_of(variant->to_type);
    variant->from.is_ragged = is_ragged(variant->from, &arguments->from, variant->from_type);
    variant->to.is_ragged = is_ragged(variant->to, arguments->to, variant->to_type);
}

void wf_fix_steps(wf_sweep_launch *launch, int64_t most) {
    const wf_sweep_arguments *arguments = &launch->arguments;
    launch->variant.from.step = arguments->from.step <= most ? (int)arguments->from.step : 0;
    launch->variant.to.step =
        launch->variant.segments == 1 && arguments->to->step <= most ? (int)arguments->to->step : 0;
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
    if (self->loops.aside)
        launch->factor_offset =
            add_array(self, lines, self->loops.aside, 2, &arguments->factor, &arrays);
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
        launch->variant.to.is_peer |=
            self->pieces[launch->segments[s].piece].route == WF_ROUTE_DIRECT;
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
    launch->variant.lines = arguments->lines;
    launch->variant.is_wide = is_wide(launch, &arrays);
    find_pairs(launch);
    find_dense_ends(launch);
    wf_fix_steps(launch, width_of(WEFFT_C128));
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

wf_sweep_launch wf_model_launch(const wf_sweep *sweep, int index) {
    return (wf_sweep_launch){.variant = {.pass = sweep->passes[index],
                                         .direction = sweep->direction,
                                         .is_single = sweep->is_single,
                                         .has_pointwise = sweep->pointwise.happens,
                                         .from_type = sweep->source_type,
                                         .to_type = sweep->target_type},
                             .arguments.scale = {index ? 1 : sweep->scale, sweep->pointwise.scale},
                             .reads = WF_SOURCE_ARRAY,
                             .writes = WF_TARGET_ARRAY};
}

wefft_status wf_list_ordered_launches(const wf_sweep *sweep, const wf_chunk *chunk,
                                      const wf_sweep_launch *model, const wf_loop_order *loops,
                                      wf_sweep_launches *launches) {
    cutter self = {sweep,
                   chunk,
                   &sweep->pieces[chunk->first_piece],
                   sweep->passes[0].axis,
                   loops ? *loops : (wf_loop_order){.order = wf_view_order(&sweep->source)},
                   model,
                   launches};
    return add_launches(&self, chunk->target);
}

wefft_status wf_list_sweep_launches(const wf_sweep *sweep, const wf_chunk *chunk,
                                    const wf_sweep_launch *model, wf_sweep_launches *launches) {
    return wf_list_ordered_launches(sweep, chunk, model, NULL, launches);
}

bool wf_set_sweep_address(wf_sweep_array *array, const void *first, int64_t offset, wefft_type type,
                          wf_line_access access) {
    array->first = (char *)first + offset * wf_element_bytes(type);
    return !access.has_pairs ||
           (uintptr_t)array->first % (uintptr_t)wf_element_bytes(wf_complex_type(type)) == 0;
}
