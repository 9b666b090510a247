/* Halos: known hard cases, a ghosted array in a transform, and what must be refused. Every trial of
 * a halo checks the sum as the fill's adjoint, and that gaps and cells beyond a bounded end stay.
 */
#include "groups.h"
#include "job.h"

static void check_on_every_transport(trial wanted, const char *further) {
    for (const char *const *name = transport_names(); *name; name++) {
        text options = formatted("transport=%s %s", *name, further);
        wanted.problem.options = options.characters;
        wanted.problem.type = (wefft_type)(wanted.seed++ % 4);
        if (case_is_due())
            check_trial(&wanted);
    }
}

/* The last axis's halo goes round the array more than twice. */
static void own_neighbour(void) {
    trial wanted = {.problem = {.ndim = 3, .shape = {8, 6, 3}},
                    .halo = &(wefft_halo){.width = {1, 2, 7}, .periodic = {true, true, true}},
                    .ranks = 1};
    check_trial(&wanted);
    wanted.ranks = 2;
    check_on_every_transport(wanted, "grid=2x1");
}

static void wider_than_the_neighbour(void) {
    for (int periodic = 0; periodic < 2; periodic++)
        check_on_every_transport(
            (trial){.problem = {.ndim = 2, .shape = {7, 5}},
                    .halo = &(wefft_halo){.width = {5, 1}, .periodic = {periodic, !periodic}},
                    .ranks = 4},
            "grid=4");
}

/* The dense strides that wefft_split gives count as none. */
static void corners_of_bricks(void) {
    MPI_Comm comm;
    if (!join_first_ranks(8, &comm))
        return;
    for (int periodic = 0; periodic < 8; periodic++) {
        wefft_box brick = wefft_split(3, (int64_t[]){9, 8, 7}, (int[]){2, 2, 2}, rank_in(comm));
        wefft_halo halo = {.width = {2, 1, 3},
                           .periodic = {periodic & 1, periodic & 2, periodic & 4}};
        trial wanted = {
            .problem = {.ndim = 3, .shape = {9, 8, 7}, .batch = periodic % 3, .in = &brick},
            .halo = &halo};
        if (!case_is_due())
            continue;
        wefft_plan *plan = plan_trial(comm, &wanted);
        for (int d = 0; d < 3; d++)
            brick.stride[d] = 0;
        brick.field_stride = 0;
        check_and_destroy_plan(comm, plan, &wanted);
    }
}

/* The spectrum's shape and type, with given strides, batches and new addresses. */
static void output_side(void) {
    for (box_style style = BOXES_BRICKS; style <= BOXES_INTERLEAVED; style++)
        check_on_every_transport(
            (trial){.problem = {.ndim = 3, .shape = {12, 9, 14}, .modes = {8}, .batch = 3},
                    .halo =
                        &(wefft_halo){.width = {1, 0, 2}, .periodic = {true}, .side = WEFFT_OUT},
                    .seed = 10 * (uint64_t)style,
                    .boxes = {BOXES_DEFAULT, style},
                    .ranks = 3,
                    .repeats = 1},
            "");
}

static void transform_interior(MPI_Comm comm, wefft_plan *halo, trial wanted) {
    int64_t offset = 0;
    wefft_box interior = wefft_halo_interior(halo, &offset);
    wanted.problem.in = &interior;
    wanted.halo = NULL;
    job transform;
    buffer ghosted = {0};
    if (plan_job(comm, &wanted, WEFFT_FORWARD, &transform) &&
        expect_ok(open_buffer(&ghosted, halo, wefft_plan_bytes(halo, WEFFT_IN), 0), "allocating")) {
        buffer inside = ghosted;
        inside.offset += (size_t)offset * sizeof(double);
        fill_box(&inside, &interior, &transform.source);
        upload(&ghosted);
        expect_ok(wefft_forward(halo, ghosted.pointer, ghosted.pointer), "the fill");
        expect_ok(
            wefft_forward(transform.plan, (double *)ghosted.pointer + offset, transform.to.pointer),
            "the transform");
        check_job(&transform);
        check_plan(comm, transform.plan, &wanted);
    }
    close_buffer(&ghosted);
    destroy_job(&transform);
}

static void interior_as_input(void) {
    MPI_Comm comm;
    for (int ranks = 1; ranks <= 4; ranks += 3) {
        if (!join_first_ranks(ranks, &comm))
            continue;
        trial wanted = {.problem = {.ndim = 3, .shape = {12, 10, 9}, .batch = 2},
                        .halo = &(wefft_halo){.width = {2, 1, 3}, .periodic = {true, false, true}}};
        wefft_plan *halo = plan_trial(comm, &wanted);
        if (halo)
            transform_interior(comm, halo, wanted);
        wefft_plan_destroy(halo);
    }
}

static void expect_no_halo(MPI_Comm comm, const wefft_box *box, const wefft_halo *halo,
                           const char *causes) {
    begin_case(0, "a halo's fault that is to be named by '%s'", causes);
    wefft_problem problem = {
        .ndim = 3, .shape = {8, 8, 8}, .in = box, .platform = settings.platform};
    wefft_plan *plan = NULL;
    expect_refusal(comm, wefft_halo_create(comm, &problem, halo, &plan), WEFFT_INVALID, causes);
    wefft_plan_destroy(plan);
}

static void bad_halos(void) {
    static const wefft_halo good = {.width = {1, 1, 1}};
    const struct {
        const wefft_halo *halo;
        const char *causes;
    } faults[] = {{NULL, "halo|NULL"},
                  {&(wefft_halo){.width = {1, -2, 1}}, "width|axis 1|-2"},
                  {&(wefft_halo){.width = {0, 0, INT64_MAX / 2}}, "axis 2|large"},
                  {&(wefft_halo){.side = (wefft_side)7}, "side|7"},
                  {&(wefft_halo){.reserved = {[15] = 1}}, "reserved"}};
    MPI_Comm comm;
    if (!join_first_ranks(2, &comm))
        return;
    bool is_odd = rank_in(comm) == 1;
    for (int i = 0; i < LENGTH(faults); i++) {
        expect_no_halo(comm, NULL, faults[i].halo, faults[i].causes);
        expect_no_halo(comm, NULL, is_odd ? faults[i].halo : &good,
                       formatted("%s|rank 1", faults[i].causes).characters);
    }
    wefft_halo others[] = {good, good, good};
    others[0].width[2] = 2;
    others[1].periodic[0] = true;
    others[2].side = WEFFT_OUT;
    for (int i = 0; i < LENGTH(others); i++)
        expect_no_halo(comm, NULL, is_odd ? &others[i] : &good, "halo|rank 1");
    wefft_box tight = {
        .start = {is_odd ? 4 : 0}, .count = {4, 8, 8}, .stride = {100, 10 - is_odd, 1}};
    expect_no_halo(comm, &tight, &good, "stride|rank 1");
}

/* Planning such a halo would itself fill the memory. */
static void absurd_widths(void) {
    wefft_problem problem = {.ndim = 2, .shape = {8, 8}, .platform = settings.platform};
    wefft_halo halo = {.width = {1, (int64_t)1 << 36}, .periodic = {true, true}};
    wefft_plan *plan = NULL;
    MPI_Comm comm;
    if (!join_first_ranks(2, &comm))
        return;
    expect_refusal(comm, wefft_halo_create(comm, &problem, &halo, &plan), WEFFT_UNSUPPORTED,
                   "axis 1|width|periodic");
    problem.shape[0] = problem.shape[1] = halo.width[0] = halo.width[1] = 1 << 26;
    expect_refusal(comm, wefft_halo_create(comm, &problem, &halo, &plan), WEFFT_NO_MEMORY,
                   "memory");
}

static void bad_calls(void) {
    MPI_Comm comm;
    if (!join_first_ranks(2, &comm))
        return;
    trial wanted = {.problem = {.ndim = 2, .shape = {8, 8}},
                    .halo = &(wefft_halo){.width = {1, 1}}};
    wefft_plan *plan = plan_trial(comm, &wanted);
    buffer array = {0};
    if (plan && expect_ok(open_buffer(&array, plan, 2 * wefft_plan_bytes(plan, WEFFT_IN), 0),
                          "allocating")) {
        char *first = array.pointer, *second = first + wefft_plan_bytes(plan, WEFFT_IN);
        double values[10];
        expect_refusal(comm, wefft_forward(plan, first, second), WEFFT_INVALID, "halo|one array");
        expect_refusal(comm, wefft_convolve(plan, first, second, WEFFT_F64, first), WEFFT_INVALID,
                       "halo");
        expect_refusal(comm, wefft_plan_wavenumbers(plan, 0, 1, values), WEFFT_INVALID, "halo");
    }
    close_buffer(&array);
    check_and_destroy_plan(comm, plan, &wanted);
}

const test halo_tests[] = {{"own_neighbour", own_neighbour},
                           {"wider_than_the_neighbour", wider_than_the_neighbour},
                           {"corners_of_bricks", corners_of_bricks},
                           {"output_side", output_side},
                           {"interior_as_input", interior_as_input},
                           {"bad_halos", bad_halos},
                           {"absurd_widths", absurd_widths},
                           {"bad_calls", bad_calls},
                           {0}};
