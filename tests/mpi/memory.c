/* The users' arrays: their gaps, guards, alignment and addresses. */
#include "groups.h"
#include "job.h"

#include <math.h>
#include <string.h>

static void guards_in_place(void) {
    for (int ranks = 1; ranks <= 14; ranks++) {
        wefft_type type = ranks % 2 ? WEFFT_F64 : WEFFT_C128;
        if (case_is_due())
            check_trial(
                &(trial){.problem = {.ndim = 2, .shape = {28, 22}, .type = type, .in_place = true},
                         .ranks = ranks});
    }
}

/* This rank's part of a cut along `axis`, with a margin of two elements beyond each row and plane.
 */
static wefft_box padded_box(const int64_t *shape, int axis, int ranks) {
    int grid[3] = {1, 1, 1};
    grid[axis] = ranks;
    wefft_box box = wefft_split(3, shape, grid, rank_in(MPI_COMM_WORLD));
    box.stride[2] = 1;
    box.stride[1] = box.count[2] + 2;
    box.stride[0] = box.stride[1] * (box.count[1] + 2);
    return box;
}

static void gaps_stay_out_of_results(void) {
    for (int ranks = 1; ranks <= 4; ranks += 3) {
        wefft_box in = padded_box((int64_t[]){31, 33, 32}, 0, ranks);
        wefft_box out = padded_box((int64_t[]){31, 33, 17}, 1, ranks);
        for (int in_place = 0; in_place < 2; in_place++)
            check_trial(&(trial){.problem = {.ndim = 3,
                                             .shape = {31, 33, 32},
                                             .in = &in,
                                             .out = &out,
                                             .in_place = in_place},
                                 .ranks = ranks});
    }
}

/* FFTW's boxes: slabs along axis 0, and along axis 1 for the output, which may store that axis
 * outermost. Fields are interleaved, and real rows are padded. */
static void give_fftw_boxes(trial *wanted, bool swaps, wefft_box boxes[2]) {
    wefft_problem *problem = &wanted->problem;
    int last = problem->ndim - 1;
    int64_t modes[WEFFT_MAX_DIMS];
    wefft_problem_output(problem, NULL, modes);
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        int grid[WEFFT_MAX_DIMS] = {1, 1, 1, 1};
        grid[side && last] = wanted->ranks;
        wefft_box *box = &boxes[side];
        *box = wefft_split(problem->ndim, side ? modes : problem->shape, grid,
                           rank_in(MPI_COMM_WORLD));
        bool is_padded =
            side == WEFFT_IN && (problem->type == WEFFT_F64 || problem->type == WEFFT_F32);
        int64_t stride = problem->batch;
        for (int i = last; i >= 0; i--) {
            int d = side && swaps && i < 2 ? !i : i;
            box->stride[d] = stride;
            stride *= is_padded && d == last ? 2 * modes[last] : box->count[d];
        }
        box->field_stride = problem->batch > 1;
    }
    problem->in = &boxes[WEFFT_IN];
    problem->out = &boxes[WEFFT_OUT];
}

static void padded_rows_in_place(void) {
    static const int64_t shapes[][3] = {
        {6, 10, 16}, {5, 3, 9}, {2, 3, 134}, {1, 2, 20000}, {40, 64, 62}};
    for (int number = 0; number < 4 * LENGTH(shapes); number++) {
        wefft_box boxes[2];
        trial wanted = {.problem = {.ndim = 3,
                                    .type = number % 2 ? WEFFT_F32 : WEFFT_F64,
                                    .batch = 1,
                                    .in_place = true,
                                    .options = number / 2 % 2 ? "cache_size=65536 threads=2" : ""},
                        .ranks = 1};
        memcpy(wanted.problem.shape, shapes[number / 4], sizeof *shapes);
        give_fftw_boxes(&wanted, false, boxes);
        if (case_is_due())
            check_trial(&wanted);
    }
}

/* Threads copy such rows, so that the other sweeps work in place. */
static void dense_rows_in_place_on_threads(void) {
    for (int number = 0; number < 12; number++) {
        trial wanted = {.problem = {2 + number % 3,
                                    {9, 12, 10 + number / 6, 14},
                                    number % 2 ? WEFFT_F32 : WEFFT_F64,
                                    .in_place = true,
                                    .options = number / 3 % 2 ? "threads=3 slab=off" : "threads=3"},
                        .ranks = 1};
        for (int d = wanted.problem.ndim; d < 4; d++)
            wanted.problem.shape[d] = 0;
        if (case_is_due())
            check_trial(&wanted);
    }
}

static void padded_rows_spare_the_workspace(void) {
    wefft_box boxes[2];
    trial wanted = {.problem = {3, {256, 256, 256}, WEFFT_F64, .batch = 1, .in_place = true},
                    .ranks = 1};
    MPI_Comm comm;
    if (settings.platform != WEFFT_HOST) {
        skip_test("it is about the host");
    } else if (join_first_ranks(1, &comm)) {
        give_fftw_boxes(&wanted, false, boxes);
        wefft_plan *plan = plan_trial(comm, &wanted);
        expect(plan && workspace_in_arrays(comm, plan) < 0.1, "the workspace is large");
        wefft_plan_destroy(plan);
    }
}

/* Each count of fields meets each type. */
static void interleaved_rows(void) {
    static const char *const options[] = {"", "cache_size=8192", "threads=2 cache_size=8192",
                                          "transport=mpi chunks=3", "buffers=library"};
    for (int number = 0; number < 96; number++) {
        chance source = {(uint64_t)number};
        wefft_box boxes[2];
        trial wanted = {.problem = {.ndim = 2 + (number % 3 > 0),
                                    .type = (wefft_type)(number % 4),
                                    .batch = 2 + number / 4 % 12,
                                    .in_place = draw_between(&source, 0, 1),
                                    .options = options[number % LENGTH(options)]},
                        .seed = (uint64_t)number,
                        .ranks = (int)draw_between(&source, 1, 3)};
        for (int d = 0; d < wanted.problem.ndim; d++)
            wanted.problem.shape[d] =
                draw_between(&source, 6, d + 1 == wanted.problem.ndim ? 40 : 14);
        give_fftw_boxes(&wanted, draw_between(&source, 0, 1), boxes);
        if (case_is_due())
            check_trial(&wanted);
    }
}

/* Sets one part of each element that a 2-D spectrum has at `index` along `axis`. */
static void spoil(const job *which, int axis, int64_t index, int part, double value) {
    const wefft_box *box = &which->from_box;
    int64_t place = index - box->start[axis];
    for (int64_t i = 0; place >= 0 && place < box->count[axis] && i < box->count[!axis]; i++) {
        int64_t offset = place * box->stride[axis] + i * box->stride[!axis];
        ((double *)element_at(&which->from, offset, WEFFT_C128))[part] = value;
    }
}

/* The unpaired modes and, where no other axis mixes them into the real parts, the imaginary parts
 * at the ends of the r2c axis. */
static void spoil_ignored_entries(const job *which, const wefft_problem *problem) {
    for (int d = 0; d < 2; d++) {
        int64_t modes = problem->modes[d];
        for (int part = 0; part < 2 && modes > 0 && modes % 2 == 0; part++)
            spoil(which, d, modes / 2, part, part ? NAN : INFINITY);
        if (problem->kind[d] != WEFFT_RFFT || problem->kind[!d] == WEFFT_FFT)
            continue;
        spoil(which, d, 0, 1, NAN);
        if (problem->shape[d] % 2 == 0)
            spoil(which, d, problem->shape[d] / 2, 1, INFINITY);
    }
    upload(&which->from);
}

/* Short and long lines, even and odd, with and without a large prime factor. */
static void ignored_entries_stay_out_of_results(void) {
    static const int64_t lengths[] = {12, 15, 262, 131, 16400, 8211, 8219};
    static const wefft_kind others[] = {WEFFT_NONE, WEFFT_DCT2, WEFFT_NONE, WEFFT_FFT, WEFFT_FFT};
    MPI_Comm comm;
    for (int number = 0; number < LENGTH(lengths) * LENGTH(others); number++) {
        int64_t length = lengths[number / LENGTH(others)];
        int way = number % LENGTH(others), axis = number % 2;
        trial wanted = {.problem = {.ndim = 2, .type = way == 4 ? WEFFT_C128 : WEFFT_F64}};
        wefft_problem *problem = &wanted.problem;
        problem->shape[axis] = length;
        problem->kind[axis] = way == 4 ? WEFFT_FFT : WEFFT_RFFT;
        problem->points[axis] = way == 1 ? length - 3 : 0;
        problem->modes[axis] = way >= 2 ? length / 3 * 2 : 0;
        problem->shape[!axis] = 5;
        problem->kind[!axis] = others[way];
        problem->modes[!axis] = way >= 3 ? 4 : 0;
        job backward;
        if (!case_is_due() || !join_first_ranks(1 + number / 2 % 2, &comm))
            continue;
        if (plan_job(comm, &wanted, WEFFT_BACKWARD, &backward)) {
            spoil_ignored_entries(&backward, problem);
            expect_ok(run_job(&backward), "the transform");
            check_job(&backward);
        }
        destroy_job(&backward);
    }
}

static void backward_keeps_its_input(void) {
    for (int ranks = 1; ranks <= 2; ranks++)
        check_trial(
            &(trial){.problem = {.ndim = 3, .shape = {8, 6, 10}}, .ranks = ranks, .repeats = 1});
}

static void new_pointers_on_each_call(void) {
    for (const char *const *name = transport_names(); *name; name++) {
        text options = formatted("transport=%s", *name);
        wefft_problem problem = {
            .ndim = 3, .shape = {12, 10, 14}, .type = WEFFT_C128, .options = options.characters};
        check_trial(&(trial){.problem = problem, .ranks = 3, .repeats = 3});
    }
}

/* As when the second of two 35^3 fields, stored back to back, starts at an odd double. */
static void odd_addresses(void) {
    for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++)
        check_trial(&(trial){.problem = {.ndim = 3, .shape = {35, 35, 35}, .type = type},
                             .ranks = 1 + (int)type % 2,
                             .unaligned = true});
    check_trial(&(trial){.problem = {.ndim = 3, .shape = {32, 32, 32}, .in_place = true},
                         .ranks = 1,
                         .unaligned = true});
}

/* No other call stands between the runs, so a quick rank is a run ahead of a slow one. */
static void run_back_to_back(MPI_Comm comm, wefft_plan *plan, const wefft_problem *problem) {
    enum { RUNS = 12 };
    field fields[RUNS][2];
    buffer arrays[RUNS][2];
    wefft_box boxes[2] = {wefft_plan_box(plan, WEFFT_IN), wefft_plan_box(plan, WEFFT_OUT)};
    wefft_side sources[RUNS];
    bool ready = true;
    for (int run = 0; run < RUNS; run++) {
        wefft_side from = sources[run] = run % 4 < 2 ? WEFFT_IN : WEFFT_OUT;
        make_fields(comm, problem, from == WEFFT_IN ? WEFFT_FORWARD : WEFFT_BACKWARD, (uint64_t)run,
                    &fields[run][from], &fields[run][1 - from]);
        for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++)
            ready &=
                expect_ok(open_buffer(&arrays[run][side], plan, wefft_plan_bytes(plan, side), 0),
                          "allocating");
        if (ready) {
            fill_box(&arrays[run][from], &boxes[from], &fields[run][from]);
            upload(&arrays[run][from]);
        }
    }
    for (int run = 0; ready && run < RUNS; run++)
        expect_ok(
            (sources[run] == WEFFT_IN ? wefft_forward : wefft_backward)(
                plan, arrays[run][sources[run]].pointer, arrays[run][1 - sources[run]].pointer),
            "the run");
    for (int run = 0; run < RUNS; run++) {
        int to = 1 - (int)sources[run];
        if (ready) {
            download(&arrays[run][to]);
            compare_box(comm, &arrays[run][to], &boxes[to], &fields[run][to]);
        }
        for (int side = 0; side < 2; side++) {
            close_buffer(&arrays[run][side]);
            free_field(&fields[run][side]);
        }
    }
}

static void runs_back_to_back(void) {
    static const char *const options[] = {"", "grid=2x2", "grid=2x2 node_size=3", "transport=mpi"};
    MPI_Comm comm;
    if (!join_first_ranks(4, &comm))
        return;
    /* The last two only vary the transport. */
    for (int i = 0; i < (has_fixed_transport() ? 2 : LENGTH(options)); i++) {
        trial uneven = {.problem = {.ndim = 3, .shape = {5, 130, 128}, .options = options[i]}};
        wefft_plan *plan = plan_trial(comm, &uneven);
        if (plan)
            run_back_to_back(comm, plan, &uneven.problem);
        wefft_plan_destroy(plan);
    }
}

const test memory_tests[] = {
    {"guards_in_place", guards_in_place},
    {"padded_rows_in_place", padded_rows_in_place},
    {"padded_rows_spare_the_workspace", padded_rows_spare_the_workspace},
    {"dense_rows_in_place_on_threads", dense_rows_in_place_on_threads},
    {"interleaved_rows", interleaved_rows},
    {"gaps_stay_out_of_results", gaps_stay_out_of_results},
    {"ignored_entries_stay_out_of_results", ignored_entries_stay_out_of_results},
    {"backward_keeps_its_input", backward_keeps_its_input},
    {"new_pointers_on_each_call", new_pointers_on_each_call},
    {"odd_addresses", odd_addresses},
    {"runs_back_to_back", runs_back_to_back},
    {0}};
