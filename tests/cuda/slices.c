/* Slices seeded random sweeps, and checks that cuFFT would be told the truth. Needs no GPU. */
#include "check.h"

#include "../mpi/chance.h"
#include "core/sizes.h"
#include "cuda/cufft/slicing.h"

enum { SWEEPS = 20000, AXES = 4, LONGEST = 6 };

typedef struct {
    wf_sweep sweep;
    wf_chunk chunk;
    wf_piece piece;
} example;

/* In C order half of the time, and with a gap after one axis in four. */
static wf_view draw_view(chance *luck, const wf_region *region) {
    wf_axis_order order = wf_c_order();
    if (one_in(luck, 2))
        draw_permutation(luck, WF_AXES, order.axis);
    wf_view view = {.region = *region};
    int64_t stride = 1;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        view.stride[order.axis[i]] = stride;
        stride = stride * region->count[order.axis[i]] +
                 (region->count[order.axis[i]] > 1 && one_in(luck, 4));
    }
    return view;
}

static void draw_example(chance *luck, example *drawn) {
    int64_t shape[WF_AXES];
    for (int axis = 0; axis < WF_AXES; axis++)
        shape[axis] = axis < AXES ? draw_between(luck, 1, LONGEST) : 1;
    shape[WF_BATCH_AXIS] = one_in(luck, 4) ? 3 : 1;
    wf_line_kind kind = (wf_line_kind)draw_between(luck, WF_COMPLEX_LINES, WF_COMPLEX_TO_REAL);
    wf_sweep *sweep = &drawn->sweep;
    *sweep = (wf_sweep){.pass_count = draw_between(luck, 1, WF_TRANSFORM_AXES),
                        .source_type = kind == WF_REAL_TO_COMPLEX ? WEFFT_F64 : WEFFT_C128,
                        .target_type = kind == WF_COMPLEX_TO_REAL ? WEFFT_F64 : WEFFT_C128,
                        .source_is_spare = !one_in(luck, 4),
                        .pieces = &drawn->piece};
    if (one_in(luck, 8))
        sweep->source_type = wf_single_type(sweep->source_type);
    if (one_in(luck, 8))
        sweep->target_type = wf_single_type(sweep->target_type);
    int first = draw_between(luck, 0, AXES - 1);
    for (int i = 0; i < sweep->pass_count; i++) {
        int axis = (first + AXES - i) % AXES;
        sweep->passes[i] = (wf_pass){
            .axis = axis, .length = shape[axis], .kind = i == 0 ? kind : WF_COMPLEX_LINES};
    }
    drawn->chunk = (wf_chunk){wf_region_whole(shape), wf_region_whole(shape), .piece_count = 1};
    if (kind != WF_COMPLEX_LINES) {
        wf_chunk *chunk = &drawn->chunk;
        (kind == WF_REAL_TO_COMPLEX ? &chunk->target : &chunk->source)->count[first] =
            shape[first] / 2 + 1;
    }
    sweep->source = draw_view(luck, &drawn->chunk.source);
    drawn->piece = (wf_piece){.view = draw_view(luck, &drawn->chunk.target)};
}

/* Stepping along any axis of the view moves as far as cuFFT will think. */
static void check_side(const wf_slicing *slicing, const wf_view *view,
                       const wf_transform_side *side) {
    int64_t members = 1;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int axis = slicing->axis[i];
        int64_t count = view->region.count[axis];
        if (i < slicing->batch_axes) {
            CHECK(count == 1 || view->stride[axis] == members * side->distance);
            members *= count;
            continue;
        }
        const int64_t *stride = &side->stride[i - slicing->batch_axes];
        CHECK(count == 1 || view->stride[axis] == stride[0]);
        CHECK(i == slicing->batch_axes ||
              (stride[-1] % stride[0] == 0 && stride[-1] / stride[0] >= count));
    }
}

static void check_place(const wf_view *part, const wf_view *array, wefft_type type,
                        bool is_buffered, int64_t room) {
    CHECK(is_buffered || !wf_is_single(type));
    if (is_buffered)
        CHECK(wf_view_span(part) * (wf_is_complex(type) ? 16 : 8) <= room);
    else
        CHECK(wf_view_offset(array, &part->region) * wf_element_bytes(type) % 16 == 0);
}

static void check_slices(const example *drawn, const wf_slicing *slicing, int64_t slice_bytes) {
    const wf_sweep *sweep = &drawn->sweep;
    CHECK(slicing->gathers || slicing->kind != WF_COMPLEX_TO_REAL || sweep->source_is_spare);
    int64_t end = wf_slicing_buffer_bytes(slicing);
    int64_t middle = wf_slicing_pack_offset(slicing);
    int64_t volume = 0;
    for (int64_t i = 0; i < slicing->count; i++) {
        wf_slice slice = wf_slicing_slice(slicing, i);
        CHECK(slice.shape.batch == 1 || wf_slicing_slice_bytes(slicing) <= slice_bytes);
        check_side(slicing, &slice.from, &slice.shape.from);
        check_side(slicing, &slice.to, &slice.shape.to);
        check_place(&slice.from, &sweep->source, sweep->source_type, slicing->gathers,
                    slicing->kind == WF_COMPLEX_LINES ? end : middle);
        if (slicing->packs_source)
            CHECK(sweep->source_is_spare && wf_view_equal(&slice.to, &slice.from));
        else
            check_place(&slice.to, &drawn->piece.view, sweep->target_type, slicing->packs,
                        end - middle);
        for (int64_t j = 0; j < i; j++) {
            wf_slice earlier = wf_slicing_slice(slicing, j);
            wf_region common = wf_region_intersect(&slice.to.region, &earlier.to.region);
            CHECK(wf_region_volume(&common) == 0);
        }
        volume += wf_region_volume(&slice.to.region);
    }
    CHECK(volume == wf_region_volume(&drawn->chunk.target));
}

/* Slices for passes of any kind: whole lines or planes, few enough, and each of them once. */
static void check_slices_of_lines(const example *drawn, int64_t most_lines) {
    const wf_region *whole = &drawn->chunk.source;
    wf_slicing slicing = wf_slicing_of_lines(&drawn->sweep, &drawn->chunk, most_lines);
    int64_t volume = 0;
    for (int64_t i = 0; i < slicing.count; i++) {
        wf_region slice = wf_slicing_region(&slicing, whole, i);
        int64_t plane = 1;
        for (int pass = 0; pass < drawn->sweep.pass_count; pass++) {
            int axis = drawn->sweep.passes[pass].axis;
            CHECK(slice.count[axis] == whole->count[axis]);
            plane *= whole->count[axis];
        }
        CHECK(wf_region_volume(&slice) <= most_lines * plane);
        volume += wf_region_volume(&slice);
    }
    CHECK(volume == wf_region_volume(whole));
}

static void check_that_a_dense_batch_is_one_call(int passes) {
    int64_t shape[WF_AXES] = {32, 32, 32, 1, 1, 1, 1, 1, [WF_BATCH_AXIS] = 8};
    wf_chunk chunk = {wf_region_whole(shape), wf_region_whole(shape), .piece_count = 1};
    wf_axis_order order = wf_c_order();
    wf_piece piece = {.view = wf_view_dense(&chunk.source, &order)};
    wf_sweep sweep = {.pass_count = passes,
                      .source_type = WEFFT_C128,
                      .target_type = WEFFT_C128,
                      .source = piece.view,
                      .pieces = &piece};
    for (int i = 0; i < passes; i++)
        sweep.passes[i] = (wf_pass){.axis = 2 - i, .length = 32};
    wf_slicing slicing = wf_slicing_choose(&sweep, &chunk, WF_ANY_LINES, INT64_MAX);
    CHECK(slicing.count == 1 && !slicing.gathers && !slicing.packs);
}

int main(void) {
    for (int passes = 1; passes <= WF_TRANSFORM_AXES; passes++)
        check_that_a_dense_batch_is_one_call(passes);
    chance luck = {1};
    int ways[2][2] = {{0}};
    for (int i = 0; i < SWEEPS; i++) {
        example drawn;
        draw_example(&luck, &drawn);
        check_slices_of_lines(&drawn, draw_between(&luck, 1, 100));
        if (!wf_sweep_transforms(&drawn.sweep))
            continue;
        wf_access access =
            one_in(&luck, 4) ? (wf_access)draw_between(&luck, WF_CONTIGUOUS_LINES, WF_BUFFERS_ONLY)
                             : WF_ANY_LINES;
        int64_t slice_bytes = (int64_t)16 << draw_between(&luck, 0, 10);
        wf_slicing slicing = wf_slicing_choose(&drawn.sweep, &drawn.chunk, access, slice_bytes);
        CHECK(access != WF_BUFFERS_ONLY || (slicing.gathers && slicing.packs));
        check_slices(&drawn, &slicing, slice_bytes);
        ways[slicing.gathers][slicing.packs]++;
    }
    printf("direct %d, packed %d, gathered %d, both %d\n", ways[0][0], ways[0][1], ways[1][0],
           ways[1][1]);
    for (int way = 0; way < 4; way++)
        CHECK(ways[way / 2][way % 2] > SWEEPS / 20);
    return EXIT_SUCCESS;
}
