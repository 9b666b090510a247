/* Compiles every variant of every kernel with NVRTC. Needs no GPU. */
#include "check.h"

#include "core/sizes.h"
#include "cuda/builtin/sweep_kernel.h"
#include "cuda/copy/copier.h"
#include "cuda/copy/tiles.h"
#include "cuda/cufft/mapper.h"
#include "cuda/four_step.h"
#include "cuda/pointwise/field_tile.h"
#include "cuda/pointwise/pointwise_kernels.h"
#include "platform/line_maps.h"

#include <string.h>

enum { AMPERE = 80, HOPPER = 90 };

static void compile(wf_cuda_kernel kernel, int architecture) {
    wf_binary cubin;
    CHECK_OK(wf_kernel_compile(&kernel, (wf_target){architecture, false}, &cubin));
    CHECK(memcmp(cubin.bytes, "\177ELF", 4) == 0);
    free(cubin.bytes);
    printf("%s %s for sm_%d\n", kernel.source->name, kernel.definitions, architecture);
}

/* The variants take the depths of the loops and the launch shapes in turn. */
static void compile_copies(wefft_type from, wefft_type to, double scale, wf_effect effect) {
    static const wf_launch_shape shapes[] = {
        {32, 32, 256}, {8, 8, 64}, {32, 16, 256}, {64, 32, 1024}, {32, 64, 32}};
    static int number;
    int64_t bytes = wf_max(wf_element_bytes(from), wf_element_bytes(to));
    for (int elements = 1; elements * bytes <= 16; elements *= 2) {
        for (int transposes = 0; transposes <= (elements == 1); transposes++, number++) {
            wf_copy_variant variant = {{from, to, scale, effect},
                                       elements,
                                       3 + number % 7,
                                       transposes,
                                       shapes[number % 5]};
            compile(wf_copy_kernel(&variant), number % 5 == 0 ? AMPERE : HOPPER);
        }
    }
}

static void compile_copies_of(wefft_type type) {
    compile_copies(type, type, 1, WF_STORE);
    compile_copies(type, type, 2, WF_STORE);
    compile_copies(type, type, 1, WF_ADD);
    compile_copies(type, wf_type_of(!wf_is_single(type), wf_is_complex(type)),
                   wf_is_single(type) ? 1 : 2, WF_STORE);
}

/* Both precisions, and both casts. */
static void compile_maps_to(wefft_type type) {
    for (int terms = 1; terms <= 4; terms *= 2) {
        compile(wf_map_kernel(&(wf_map_variant){WEFFT_C128, type, terms}), HOPPER);
        compile(wf_map_kernel(&(wf_map_variant){WEFFT_C64, type, terms}),
                terms == 2 ? AMPERE : HOPPER);
    }
}

/* Each pass goes both ways and through a pointwise step. The rest of the variants vary in turn. */
static void compile_sweeps_of(wf_pass pass) {
    static int number;
    for (int way = 0; way < 3; way++, number++) {
        wf_sweep_variant variant = {
            .pass = pass,
            .direction = (way + number / 3) % 2 ? WEFFT_BACKWARD : WEFFT_FORWARD,
            .is_single = number % 4 == 1,
            .has_pointwise = way == 2,
            .from_type = number % 4 == 1 ? WEFFT_C64 : WEFFT_C128,
            .to_type = number % 4 < 2 ? WEFFT_C64 : WEFFT_C128,
            .from = {.is_across = number % 2 == 0, .has_pairs = number % 5 < 3},
            .to = {.is_across = number % 7 < 4, .has_pairs = number % 5 > 1},
            .loops = 2 + number % 8,
            .segments = 1 << number % 6,
            .is_wide = number % 7 == 0};
        variant.from.has_rows = number % 4 >= 2 && way < 2;
        variant.to.has_rows = number % 5 == 1 && way < 2;
        variant.segments = variant.to.has_rows ? 1 : variant.segments;
        int lines = 0;
        wf_operator op = {.fields = {1 + number / 3 % 3, 2}, .source = "to[1] = 2 * from[0];"};
        wf_pointwise pointwise = {.ndim = 3, .op = number % 2 ? &op : NULL};
        compile(way == 2 ? wf_fused_pointwise_kernel(&variant, &pointwise, 227 << 10, &lines)
                         : wf_sweep_kernel(&variant, WF_LEAST_SHARED_BYTES, &lines),
                number % 5 ? HOPPER : AMPERE);
    }
}

/* Each kernel that takes one stage of a long line, or the two around a filter. */
static void compile_stages_of(wf_pass pass, wefft_direction direction) {
    wf_sweep_variant variant = {.pass = pass,
                                .direction = direction,
                                .from_type = WEFFT_C128,
                                .to_type = WEFFT_C128,
                                .loops = 2,
                                .segments = 1};
    wf_cuda_stages all = wf_cuda_stages_of(&pass);
    do {
        variant.stages.first = variant.stages.end++;
        variant.stages.end += variant.stages.end == all.forward.count;
        int lines = 0;
        compile(wf_sweep_kernel(&variant, WF_LEAST_SHARED_BYTES, &lines), HOPPER);
    } while (!wf_variant_stages(&variant).is_last);
}

/* Short rows and then columns, in shared memory and through L2. */
static void compile_planes(wf_pass rows, wf_pass columns, int architecture) {
    wf_line_access along = {.has_pairs = true, .is_dense = true}, across = {.is_across = true};
    wf_sweep_variant passes[2] = {
        {rows, .from_type = wf_type_of(false, wf_width_before(&rows) == 2), .to_type = WEFFT_C128,
         .from = along, .to = along, .loops = 2, .segments = 1},
        {columns, .from_type = WEFFT_C128, .to_type = WEFFT_C64, .from = across, .to = across,
         .loops = 3, .segments = WF_MOST_PLANE_SEGMENTS}};
    int parts = wf_pass_parts(&columns);
    wf_planes planes = {1000,
                        {columns.length, parts * wf_pass_count(&rows, WEFFT_OUT)},
                        16 * columns.length * wf_pass_count(&rows, WEFFT_OUT)};
    wf_plane_limits limits = {108, 163 << 10, 40 << 20};
    wf_plane_launch launch;
    CHECK(wf_plan_shared_planes(passes, &planes, &limits, &launch));
    compile(wf_plane_kernel(passes, &launch.variant), architecture);
    CHECK(wf_plan_planes_in_l2(passes, &planes, &limits, 0, &launch));
    compile(wf_plane_kernel(passes, &launch.variant), architecture);
}

static void compile_sweeps(void) {
    compile_planes((wf_pass){.length = 16, .kind = WF_REAL_TO_COMPLEX}, (wf_pass){.length = 64},
                   AMPERE);
    compile_planes((wf_pass){.length = 32}, (wf_pass){.length = 32, .r2r_kind = WEFFT_DCT2},
                   HOPPER);
    compile_stages_of((wf_pass){.length = 2062, .kind = WF_REAL_TO_COMPLEX}, WEFFT_FORWARD);
    compile_stages_of((wf_pass){.length = 70, .r2r_kind = WEFFT_DCT2}, WEFFT_BACKWARD);
    compile_sweeps_of((wf_pass){.length = 1});
    compile_sweeps_of((wf_pass){.length = 270, .interleaves = true, .twiddle = {66150, 1, true}});
    compile_sweeps_of((wf_pass){.length = 129});
    compile_sweeps_of((wf_pass){.length = 303});
    compile_sweeps_of((wf_pass){.length = 105, .kind = WF_REAL_TO_COMPLEX});
    compile_sweeps_of((wf_pass){.length = 214, .kind = WF_REAL_TO_COMPLEX});
    compile_sweeps_of((wf_pass){.length = 768, .modes = 512});
    compile_sweeps_of((wf_pass){.length = 280, .kind = WF_REAL_TO_COMPLEX, .points = 141});
    compile_sweeps_of((wf_pass){.length = 1235, .kind = WF_REAL_TO_COMPLEX});
    compile_sweeps_of((wf_pass){.length = 198, .kind = WF_REAL_LINES, .r2r_kind = WEFFT_DCT2});
    compile_sweeps_of((wf_pass){.length = 15, .r2r_kind = WEFFT_DST3, .is_orthogonal = true});
    compile_sweeps_of((wf_pass){.length = 33, .r2r_kind = WEFFT_DCT1, .modes = 20});
    compile_sweeps_of((wf_pass){.length = 24, .kind = WF_REAL_LINES, .r2r_kind = WEFFT_DST4});
    compile_sweeps_of((wf_pass){.length = 20, .kind = WF_REAL_LINES, .r2r_kind = WEFFT_DHT});
}

/* For every length that the kernel serves, on the least GPU and on a large one. */
static void check_that_tiles_fit(bool is_single, bool is_across, bool has_pointwise,
                                 int shared_bytes) {
    wefft_type type = wf_type_of(is_single, true);
    wf_sweep_variant variant = {.pass.r2r_kind = has_pointwise ? WEFFT_DCT4 : WEFFT_UNSET,
                                .is_single = is_single,
                                .has_pointwise = has_pointwise,
                                .from_type = type,
                                .to_type = type,
                                .from.is_across = is_across,
                                .to.is_across = is_across};
    for (variant.pass.length = 1; variant.pass.length < 20000; variant.pass.length++) {
        if (has_pointwise ? !wf_sweep_kernel_fuses_pointwise(&variant.pass, is_single)
                          : !wf_sweep_kernel_serves(&variant.pass, is_single, shared_bytes))
            continue;
        int64_t points = wf_pass_points(&variant.pass);
        int lines = 0;
        wf_cuda_kernel kernel = wf_sweep_kernel(&variant, shared_bytes, &lines);
        CHECK(kernel.threads <= WF_MOST_THREADS && kernel.shared_bytes <= shared_bytes);
        CHECK(kernel.shared_bytes >= lines * (points + 1) * wf_element_bytes(type));
        CHECK(!has_pointwise || lines % 2 == 0);
        wf_kernel_stages stages = wf_variant_stages(&variant);
        CHECK(stages.span == points && stages.sublines == 1);
        CHECK(kernel.shared_bytes >= lines * stages.cycle_span * wf_element_bytes(type));
    }
}

/* Whatever the planner fuses has a tile, in any layout. */
static void check_that_fields_fit(bool is_single, bool is_across, int shared_bytes) {
    wefft_type type = wf_type_of(is_single, true);
    wf_sweep_variant variant = {.is_single = is_single,
                                .has_pointwise = true,
                                .from_type = type,
                                .to_type = type,
                                .from.is_across = is_across,
                                .to.is_across = is_across,
                                .segments = 1 + is_across};
    for (int length = 1; length < 3000; length += 1 + length / 100) {
        wf_operator op = {.fields = {1 + length % 7, 1 + length % 23}};
        variant.pass = (wf_pass){.length = length, .r2r_kind = length % 3 ? 0 : WEFFT_DCT2};
        if (!wf_field_tile_fits(&variant.pass, 1, is_single, &op, shared_bytes))
            continue;
        wf_field_tile tile = wf_choose_field_tile(&variant, &op, shared_bytes);
        CHECK(tile.together > 0 && tile.turn.threads <= WF_MOST_THREADS &&
              tile.turn.bytes <= shared_bytes);
    }
}

/* The source has all that the manual promises of a complex value. */
static void compile_lone_steps(wefft_type type) {
    static const char source[] =
        "to[0] = I * from[0] * 2 + exp(from[1]) / from[0] - 1.0f;"
        "to[1] = {index[0], abs(from[0]) + exp(1.0)};"
        "to[2] = make_double2(from[0].real(), norm(conj(from[1])) + from[1].imag());"
        "to[2] *= to[1].x; to[2] /= 3; to[1] -= 2 * -to[0] * real(index[1]) + complex(1, 2);";
    wf_operator op = {.fields = {2, 3}, .source = source};
    for (int i = 0; i < 2 + wf_is_complex(type); i++)
        compile(wf_lone_pointwise_kernel(&(wf_pointwise){.ndim = 2, .op = i == 2 ? &op : NULL},
                                         type, 1 + i, i == 1, i != 1),
                HOPPER);
}

static void check_ptx(void) {
    wf_cuda_kernel kernel = wf_scalar_kernel(&wf_hermitian_source, WEFFT_C128);
    wf_binary ptx;
    CHECK_OK(wf_kernel_compile(&kernel, (wf_target){AMPERE, true}, &ptx));
    CHECK(ptx.bytes[ptx.size - 1] == '\0' && strstr(ptx.bytes, ".target sm_80"));
    free(ptx.bytes);
}

static void check_that_a_failure_carries_the_log(void) {
    wf_cuda_kernel kernel = {&wf_hermitian_source, .definitions = "-DSCALAR=no_such_type"};
    wf_binary cubin;
    CHECK(wf_kernel_compile(&kernel, (wf_target){HOPPER, false}, &cubin) == WEFFT_FAILED);
    CHECK(strstr(wefft_error_message(), "\"no_such_type\" is undefined") != NULL);
    CHECK(!strstr(wefft_error_message(), "-D") && !strchr(wefft_error_message(), '\n'));
    free(cubin.bytes);
}

int main(void) {
    for (int i = 0; i < 16; i++)
        check_that_tiles_fit(i & 1, i & 2, i & 4, i & 8 ? WF_LEAST_SHARED_BYTES : 227 << 10);
    for (int i = 0; i < 8; i++)
        check_that_fields_fit(i & 1, i & 2, i & 4 ? WF_LEAST_SHARED_BYTES : 227 << 10);
    if (wf_load_nvrtc(13) != WEFFT_OK && wf_load_nvrtc(12) != WEFFT_OK) {
        printf("skipped: %s\n", wefft_error_message());
        return SKIPPED;
    }
    for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++) {
        compile_copies_of(type);
        compile_lone_steps(type);
        compile_maps_to(type);
    }
    for (wefft_type type = WEFFT_C128; type <= WEFFT_C64; type++) {
        for (wf_four_step_task task = WF_TWIDDLE; task <= WF_FROM_HALF_SPECTRUM; task++)
            compile(wf_four_step_kernel(type, task, (int)task % 2), HOPPER);
        compile(wf_scalar_kernel(&wf_hermitian_source, type), HOPPER);
    }
    compile((wf_cuda_kernel){.source = &wf_store_source, .threads = WF_BLOCK_THREADS}, HOPPER);
    compile_sweeps();
    check_ptx();
    check_that_a_failure_carries_the_log();
    return EXIT_SUCCESS;
}
