/* Wavenumbers, weights, owners and fast sizes, each checked by what it is for. */
#include "groups.h"
#include "job.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { LONGEST = 16 };

static const double SPAN = 2.5; /* the period, or the distance between the walls */

/* Point j of n lies at (j + first) SPAN / (n + extra). Wave m has m + waves half waves in SPAN. */
typedef struct {
    wefft_kind kind;
    double first;
    int extra;
    double waves;
} mesh;

static const mesh meshes[] = {{WEFFT_FFT, 0, 0, 0},    {WEFFT_RFFT, 0, 0, 0},
                              {WEFFT_DCT1, 0, -1, 0},  {WEFFT_DCT2, 0.5, 0, 0},
                              {WEFFT_DCT3, 0, 0, 0.5}, {WEFFT_DCT4, 0.5, 0, 0.5},
                              {WEFFT_DST1, 1, 1, 1},   {WEFFT_DST2, 0.5, 0, 1},
                              {WEFFT_DST3, 1, 0, 0.5}, {WEFFT_DST4, 0.5, 0, 0.5}};

/* A sum of the first waves that the kind's boundaries allow, or its derivative: the second between
 * walls, where the first is of another kind. */
static double complex wave_sum(const mesh *grid, int64_t length, int64_t j, bool differentiates) {
    double x = ((double)j + grid->first) * SPAN / (double)(length + grid->extra);
    double complex sum = 0;
    for (int m = 0; m < 7; m++) {
        double k =
            has_walls(grid->kind) ? M_PI * (m + grid->waves) / SPAN : 2 * M_PI * (m - 3) / SPAN;
        if (has_walls(grid->kind))
            sum += (grid->kind >= WEFFT_DST1 ? sin(k * x) : cos(k * x)) *
                   (differentiates ? -k * k : 1) / (1 + m);
        else
            sum += cexp(I * k * x) * (differentiates ? I * k : 1) / (1 + m);
    }
    return grid->kind == WEFFT_FFT ? sum : creal(sum);
}

/* The job's two arrays hold the function and the factor. */
static void differentiate(const job *at, const mesh *grid, int64_t length) {
    double wavenumbers[LONGEST], across[LONGEST];
    wefft_type type = at->source.type, factor_type = at->result.type;
    expect_ok(wefft_plan_wavenumbers(at->plan, 0, SPAN, across), "asking for wavenumbers");
    expect_ok(wefft_plan_wavenumbers(at->plan, 1, SPAN, wavenumbers), "asking for wavenumbers");
    for (cell each = {0}; next_cell(&each, &at->to_box, 2, 1);) {
        double k = wavenumbers[each.index[1] - at->to_box.start[1]];
        write_element(element_at(&at->to, each.offset, factor_type), factor_type,
                      has_walls(grid->kind) ? -k * k : I * k);
        expect(across[each.index[0] - at->to_box.start[0]] == 0, "an untransformed axis has waves");
    }
    for (cell each = {0}; next_cell(&each, &at->from_box, 2, 1);)
        write_element(element_at(&at->from, each.offset, type), type,
                      wave_sum(grid, length, each.index[1], false));
    upload(&at->from);
    upload(&at->to);
    expect_ok(
        wefft_convolve(at->plan, at->from.pointer, at->to.pointer, factor_type, at->from.pointer),
        "convolving");
    download(&at->from);
    for (cell each = {0}; next_cell(&each, &at->from_box, 2, 1);) {
        double complex found = read_element(element_at(&at->from, each.offset, type), type);
        double error = cabs(found - wave_sum(grid, length, each.index[1], true));
        expect(error < 1e-11, "the derivative at point %" PRId64 " is off by %g", each.index[1],
               error);
    }
}

/* The output is cut along the transformed axis. */
static void wavenumbers(void) {
    static const int sizes[][2] = {{12, 0}, {13, 8}, {7, 0}, {12, 7}};
    MPI_Comm comm;
    for (int number = 0; number < LENGTH(meshes) * LENGTH(sizes); number++) {
        const mesh *grid = &meshes[number % LENGTH(meshes)];
        const int *size = sizes[number / LENGTH(meshes)];
        trial wanted = {.problem = {.ndim = 2,
                                    .shape = {3, size[0]},
                                    .type = grid->kind == WEFFT_FFT ? WEFFT_C128 : WEFFT_F64,
                                    .kind = {WEFFT_NONE, grid->kind},
                                    .modes = {0, size[1]}}};
        if (!case_is_due() || !join_first_ranks(2, &comm))
            continue;
        job at;
        if (plan_job(comm, &wanted, WEFFT_FORWARD, &at)) {
            expect(at.to_box.count[0] == 3, "the output is not cut along the transformed axis");
            differentiate(&at, grid, size[0]);
        }
        destroy_job(&at);
    }
}

/* As in fftfreq and rfftfreq, whose unpaired entries have opposite signs. */
static void unpaired_wavenumbers(void) {
    trial wanted = {.problem = {.ndim = 2, .shape = {4, 6}}};
    wefft_plan *plan = plan_trial(MPI_COMM_SELF, &wanted);
    double full[4] = {0}, half[4] = {0};
    expect_ok(wefft_plan_wavenumbers(plan, 0, 2 * M_PI, full), "asking for wavenumbers");
    expect_ok(wefft_plan_wavenumbers(plan, 1, 2 * M_PI, half), "asking for wavenumbers");
    expect(full[2] == -2 && half[3] == 3, "they are %.17g and %.17g", full[2], half[3]);
    expect_refusal(MPI_COMM_SELF, wefft_plan_wavenumbers(plan, 2, 1, full), WEFFT_INVALID,
                   "axis 2");
    expect_refusal(MPI_COMM_SELF, wefft_plan_weights(plan, -1, full), WEFFT_INVALID, "axis -1");
    expect_refusal(MPI_COMM_SELF, wefft_plan_wavenumbers(plan, 1, 0, full), WEFFT_INVALID,
                   "length|axis 1");
    expect_refusal(MPI_COMM_SELF, wefft_plan_wavenumbers(plan, 1, NAN, full), WEFFT_INVALID,
                   "length");
    expect_refusal(MPI_COMM_SELF, wefft_plan_weights(plan, 0, NULL), WEFFT_INVALID, "NULL");
    expect_refusal(MPI_COMM_SELF, wefft_plan_weights(NULL, 0, full), WEFFT_INVALID, "plan|NULL");
    wefft_plan_destroy(plan);
}

/* On two ranks, so that the Nyquist mode lies in one box, and not always at its start. */
static void odd_wavenumbers(void) {
    static const struct {
        wefft_kind kind;
        int64_t length, modes;
        double wanted[6];
    } cases[] = {{WEFFT_FFT, 6, 0, {0, 1, 2, 0, -2, -1}}, {WEFFT_FFT, 5, 0, {0, 1, 2, -2, -1}},
                 {WEFFT_FFT, 7, 4, {0, 1, 0, -1}},        {WEFFT_FFT, 6, 3, {0, 1, -1}},
                 {WEFFT_RFFT, 6, 0, {0, 1, 2, 0}},        {WEFFT_RFFT, 7, 0, {0, 1, 2, 3}},
                 {WEFFT_RFFT, 9, 6, {0, 1, 2, 0}},        {WEFFT_RFFT, 8, 7, {0, 1, 2, 3}},
                 {WEFFT_DCT2, 4, 0, {0, 0.5, 1, 1.5}}};
    MPI_Comm comm;
    if (!join_first_ranks(2, &comm))
        return;
    for (int i = 0; i < LENGTH(cases); i++) {
        trial wanted = {.problem = {.ndim = 2,
                                    .shape = {4, cases[i].length},
                                    .type = cases[i].kind == WEFFT_FFT ? WEFFT_C128 : WEFFT_F64,
                                    .kind = {WEFFT_DCT2, cases[i].kind},
                                    .modes = {0, cases[i].modes}}};
        wefft_plan *plan = plan_trial(comm, &wanted);
        wefft_box box = wefft_plan_box(plan, WEFFT_OUT);
        double found[6] = {0};
        expect_ok(wefft_plan_odd_wavenumbers(plan, 1, 2 * M_PI, found), "asking for wavenumbers");
        for (int64_t j = 0; j < box.count[1]; j++)
            expect(found[j] == cases[i].wanted[box.start[1] + j], "case %d has %g", i, found[j]);
        wefft_plan_destroy(plan);
    }
}

/* The sum of squares on one side of a forward job; the spectrum's is weighted. */
static double energy(const job *at, wefft_side side) {
    const buffer *array = side == WEFFT_IN ? &at->from : &at->to;
    const wefft_box *box = side == WEFFT_IN ? &at->from_box : &at->to_box;
    wefft_type type = side == WEFFT_IN ? at->source.type : at->result.type;
    double weights[3][LONGEST], sum = 0;
    for (int d = 0; d < 3; d++)
        expect_ok(wefft_plan_weights(at->plan, d, weights[d]), "asking for weights");
    download(array);
    for (cell each = {0}; next_cell(&each, box, 3, 1);) {
        double term = pow(cabs(read_element(element_at(array, each.offset, type), type)), 2);
        for (int d = 0; d < 3 && side == WEFFT_OUT; d++)
            term *= weights[d][each.index[d] - box->start[d]];
        sum += term;
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, at->comm);
    return sum;
}

/* A rough field's spectrum stays put through round trips, and has the energy of what they give. */
static void check_round_trips(wefft_problem problem) {
    MPI_Comm comm;
    if (!case_is_due() || !join_first_ranks(3, &comm))
        return;
    problem.norm = WEFFT_NORM_ORTHO;
    job at;
    bool is_ready = plan_job(comm, &(trial){.problem = problem}, WEFFT_FORWARD, &at) &&
                    expect_ok(run_job(&at), "forward");
    for (int trip = 0; is_ready && trip < 3; trip++) {
        expect_ok(wefft_backward(at.plan, at.to.pointer, at.from.pointer), "backward");
        expect_ok(run_job(&at), "forward");
        double physical = energy(&at, WEFFT_IN), spectral = energy(&at, WEFFT_OUT);
        expect(physical > 0 && fabs(physical - spectral) < 1e-13 * physical,
               "the energy is %.17g, and that of the spectrum %.17g", physical, spectral);
        compare_box(comm, &at.to, &at.to_box, &at.result);
    }
    destroy_job(&at);
}

static void unpaired_mode_stays_put(void) {
    check_round_trips((wefft_problem){.ndim = 3, .shape = {12, 12, 12}, .modes = {8, 8, 8}});
}

static void weights(void) {
    static const wefft_problem problems[] = {
        {.ndim = 3, .shape = {6, 5, 8}},
        {.ndim = 3, .shape = {6, 5, 9}},
        {.ndim = 3, .shape = {6, 10, 5}, .kind = {WEFFT_DCT1, WEFFT_RFFT, WEFFT_FFT}},
        {.ndim = 3, .shape = {11, 6, 4}, .kind = {WEFFT_FFT, WEFFT_DST2, WEFFT_NONE}, .modes = {7}},
        {.ndim = 3, .shape = {6, 5, 8}, .type = WEFFT_C128}};
    for (int i = 0; i < LENGTH(problems); i++)
        check_round_trips(problems[i]);
}

static void check_owners(MPI_Comm comm, const wefft_plan *plan, const wefft_problem *problem,
                         wefft_side side) {
    wefft_box *boxes = gather_boxes(comm, plan, side);
    for (int rank = 0; rank < size_of(comm); rank++)
        for (cell each = {0}; next_cell(&each, &boxes[rank], 3, 1);)
            expect(wefft_plan_owner(plan, side, each.index) == rank, "rank %d is not named", rank);
    free(boxes);
    int64_t shape[WEFFT_MAX_DIMS];
    describe_side(problem, side, shape);
    for (int i = 0; i < 6; i++) {
        int64_t outside[3] = {0};
        outside[i / 2] = i % 2 ? shape[i / 2] : -1;
        expect(wefft_plan_owner(plan, side, outside) == -1, "an index outside has an owner");
    }
    for (int i = 0; i < 2; i++) {
        wefft_box box = wefft_plan_box_of(plan, side, i ? size_of(comm) : -1);
        expect(box_volume(&box, 3) == 0, "a rank outside the communicator has a box");
    }
}

static void owners(void) {
    MPI_Comm comm;
    for (box_style style = 0; style <= BOXES_CUTS && join_first_ranks(4, &comm); style++) {
        trial wanted = {
            .problem = {.ndim = 3, .shape = {7, 9, 10}, .points = {3}, .modes = {0, 6}}};
        wefft_box in = draw_box(comm, &wanted.problem, WEFFT_IN, style, style);
        wefft_box out = draw_box(comm, &wanted.problem, WEFFT_OUT, style, style);
        wanted.problem.in = style == BOXES_DEFAULT ? NULL : &in;
        wanted.problem.out = style == BOXES_DEFAULT ? NULL : &out;
        wefft_plan *plan = plan_trial(comm, &wanted);
        for (wefft_side side = WEFFT_IN; plan && side <= WEFFT_OUT; side++)
            check_owners(comm, plan, &wanted.problem, side);
        wefft_plan_destroy(plan);
    }
}

/* The kind's period has no prime factor above 7, and a real line of several points is even. */
static bool is_fast(int64_t length, wefft_kind kind) {
    bool is_first_kind = kind == WEFFT_DCT1 || kind == WEFFT_DST1;
    if (kind == WEFFT_NONE || (kind >= WEFFT_RFFT && !is_first_kind && length > 1 && length % 2))
        return kind == WEFFT_NONE;
    int64_t rest = length - (kind == WEFFT_DCT1) + (kind == WEFFT_DST1);
    for (int prime = 2; prime <= 7 && rest > 0; prime++)
        while (rest % prime == 0)
            rest /= prime;
    return rest == 1;
}

static void fast_sizes(void) {
    for (wefft_kind kind = WEFFT_UNSET; kind <= WEFFT_DHT; kind++) {
        for (int64_t least = 1, next = 1; least <= 1100; least++) {
            while (next < least || !is_fast(next, kind))
                next++;
            expect(wefft_next_fast_size(least, kind) == next,
                   "from %" PRId64 " on, kind %d is fast at %" PRId64, least, kind, next);
        }
        int64_t large = wefft_next_fast_size(1000000000001, kind);
        expect(large >= 1000000000001 && is_fast(large, kind), "%" PRId64 " is not fast", large);
        expect(wefft_next_fast_size(INT64_MIN, kind) == wefft_next_fast_size(1, kind),
               "a length below 1 is not raised");
        expect(wefft_next_fast_size(INT64_MAX, kind) == 0, "the largest length has a successor");
    }
    expect(wefft_next_fast_size(8, (wefft_kind)99) == 0, "an unknown kind has a fast size");
}

const test query_tests[] = {{"wavenumbers", wavenumbers},
                            {"unpaired_wavenumbers", unpaired_wavenumbers},
                            {"odd_wavenumbers", odd_wavenumbers},
                            {"unpaired_mode_stays_put", unpaired_mode_stays_put},
                            {"weights", weights},
                            {"owners", owners},
                            {"fast_sizes", fast_sizes},
                            {0}};
