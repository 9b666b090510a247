/* Seeded random problems, drawn from every feature at once. */
#include "random_problems.h"

#include "groups.h"
#include "trial.h"

#include <string.h>

static int draw_length(chance *source, int64_t room) {
    static const int primes[] = {3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 53, 67, 97, 127};
    static const int smooth[] = {4, 6, 8, 9, 10, 12, 15, 16, 18, 20, 24, 25, 27, 32, 48, 64, 128};
    int length;
    switch (draw_between(source, 0, 9)) {
    case 0:
        return 1;
    case 1:
        length = 2;
        break;
    case 2:
    case 3:
        length = primes[draw_between(source, 0, LENGTH(primes) - 1)];
        break;
    case 4:
    case 5:
    case 6:
        length = smooth[draw_between(source, 0, LENGTH(smooth) - 1)];
        break;
    case 7:
        length = draw_between(source, 100, 700);
        break;
    default:
        length = draw_between(source, 3, 40);
    }
    return length <= room ? length : draw_between(source, room > 1 ? 2 : 1, room);
}

/* The axes take their lengths in a random order, each leaving room for the rest to have two. */
static void draw_shape(chance *source, int shares, wefft_problem *problem) {
    static const int axis_counts[] = {1, 2, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 4, 5, 6, 7, 8};
    problem->ndim = axis_counts[draw_between(source, 0, LENGTH(axis_counts) - 1)];
    int order[WEFFT_MAX_DIMS];
    draw_permutation(source, problem->ndim, order);
    int64_t room = (one_in(source, 12) ? 400000 : 8000) / shares;
    for (int place = 0; place < problem->ndim; place++) {
        int length = draw_length(source, room >> (problem->ndim - 1 - place));
        problem->shape[order[place]] = length;
        room /= length;
    }
}

static void draw_kinds(chance *source, wefft_problem *problem) {
    if (one_in(source, 4))
        return;
    bool transpose = one_in(source, 6), walls = !one_in(source, 3);
    for (int d = 0; d < problem->ndim; d++) {
        problem->kind[d] = transpose || one_in(source, 5) ? WEFFT_NONE : WEFFT_FFT;
        if (!transpose && walls && one_in(source, 2))
            problem->kind[d] = (wefft_kind)draw_between(
                source, problem->shape[d] > 1 ? WEFFT_DCT1 : WEFFT_DCT2, WEFFT_DST4);
    }
    if (!transpose && is_real(problem->type) && one_in(source, 3))
        problem->kind[draw_between(source, 0, problem->ndim - 1)] = WEFFT_RFFT;
}

/* Half of the cuts keep at least half of the axis, as dealiasing and zero padding do. */
static void draw_kept(chance *source, const wefft_problem *problem, int64_t *kept) {
    for (int d = 0; d < problem->ndim; d++) {
        int64_t length = problem->shape[d], least = one_in(source, 2) ? (length + 1) / 2 : 1;
        if (problem->kind[d] != WEFFT_NONE && !one_in(source, 3))
            kept[d] = draw_between(source, least, length);
    }
}

static int64_t volume_of(const wefft_problem *problem, const int64_t *margins) {
    int64_t volume = fields_of(problem);
    for (int d = 0; d < problem->ndim; d++)
        volume *= problem->shape[d] + 2 * margins[d];
    return volume;
}

static void draw_problem(chance *source, wefft_problem *problem) {
    static const int batches[] = {1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16};
    int batch = one_in(source, 3) ? batches[draw_between(source, 0, LENGTH(batches) - 1)] : 0;
    draw_shape(source, batch ? (batch + 1) / 2 : 1, problem);
    problem->batch = batch;
    problem->type = (wefft_type)draw_between(source, WEFFT_F64, WEFFT_C64);
    problem->norm = (wefft_norm)draw_between(source, WEFFT_NORM_BACKWARD, WEFFT_NORM_ORTHO);
    problem->in_place = one_in(source, 3);
    draw_kinds(source, problem);
    if (one_in(source, 3))
        draw_kept(source, problem, problem->modes);
    if (one_in(source, 4))
        draw_kept(source, problem, problem->points);
}

/* A width is dropped where the ghosted array would grow too large. */
static wefft_halo draw_halo(chance *source, const wefft_problem *problem) {
    static const int widths[] = {0, 1, 1, 1, 2, 2, 3, 5, 9};
    wefft_halo halo = {.side = one_in(source, 3) ? WEFFT_OUT : WEFFT_IN};
    int order[WEFFT_MAX_DIMS];
    draw_permutation(source, problem->ndim, order);
    int64_t room = 2 * volume_of(problem, halo.width) + 30000;
    for (int place = 0; place < problem->ndim; place++) {
        int d = order[place];
        halo.periodic[d] = !one_in(source, 3);
        halo.width[d] = widths[draw_between(source, 0, LENGTH(widths) - 1)];
        if (volume_of(problem, halo.width) > room)
            halo.width[d] = 0;
    }
    return halo;
}

static int count_names(const char *const *names) {
    int count = 0;
    while (names[count])
        count++;
    return count;
}

static void draw_transport(chance *source, int ranks, text *options) {
    static const char *const forms[] = {"send", "receive"};
    const char *const *names = transport_names();
    int count = count_names(names), chosen = draw_between(source, 0, count - 1);
    int node_size = draw_between(source, 1, ranks);
    bool nodes = one_in(source, 3) && !has_fixed_transport();
    switch (draw_between(source, 0, 5)) {
    case 0:
    case 1:
    case 4:
        append(options, "transport=%s ", names[chosen]);
        nodes &= chosen != 0;
        break;
    case 2:
        append(options, one_in(source, 2) ? "transport=mpi " : "transport=-%s ", names[0]);
        break;
    case 3:
        append(options, "transport=%s+%s ", names[0], names[chosen ? chosen : 1]);
        break;
    default:
        break;
    }
    if (nodes)
        append(options, "node_size=%d ", node_size);
    if (one_in(source, 2))
        append(options, "chunks=%d ", one_in(source, 8) ? 64 : draw_between(source, 1, 5));
    if (one_in(source, 2))
        append(options, "datatype_forward=%s datatype_backward=%s ",
               forms[draw_between(source, 0, 1)], forms[draw_between(source, 0, 1)]);
    if (one_in(source, 5))
        append(options, "message_limit=%d ", draw_between(source, 500, 5000));
    /* With a tiny cache, small arrays take the paths of large ones. */
    if (one_in(source, 2))
        append(options, "cache_size=%d ", 64 << draw_between(source, 0, 8));
}

static void draw_process_grid(chance *source, trial *drawn, text *options) {
    int ndim = drawn->problem.ndim, grid[WEFFT_MAX_DIMS] = {0};
    if (one_in(source, 4))
        append(options, "slab=off ");
    if (ndim == 1 || one_in(source, 2))
        return;
    int length = draw_between(source, 1, ndim - 1);
    draw_grid(source, drawn->ranks, length, grid);
    if (one_in(source, 3)) {
        memcpy(drawn->cartesian, grid, sizeof grid);
        return;
    }
    for (int d = 0; d < length; d++)
        append(options, "%s%d", d ? "x" : "grid=", grid[d]);
    append(options, " ");
}

static void draw_operator(chance *source, trial *drawn) {
    static const int counts[] = {1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7};
    for (int i = 0; i < 2; i++)
        drawn->fields[i] = counts[draw_between(source, 0, LENGTH(counts) - 1)];
    drawn->side = (wefft_side)draw_between(source, WEFFT_IN, WEFFT_OUT);
    if (one_in(source, 6))
        drawn->boxes[!drawn->side] = BOXES_INTERLEAVED;
}

/* The right answer lists every element of every field. */
static bool suits_operators(const wefft_problem *problem) {
    return problem->batch == 0 && volume_of(problem, (int64_t[WEFFT_MAX_DIMS]){0}) <= 8000;
}

static void draw_problem_for_operator(chance *source, wefft_problem *problem) {
    const wefft_problem blank = *problem;
    do {
        *problem = blank;
        draw_problem(source, problem);
    } while (!suits_operators(problem));
}

/* `engines` has a bit for each of engine_names() that the build holds. */
static trial draw_trial(problem_drawer *draw, uint64_t seed, int ranks, unsigned engines,
                        text *options, wefft_halo *halo) {
    chance source = chance_for(seed, 'T');
    trial drawn = {.ranks = ranks,
                   .seed = seed,
                   .problem.options = options->characters,
                   .may_not_collapse = true};
    draw(&source, &drawn.problem);
    *halo = draw_halo(&source, &drawn.problem);
    drawn.halo = one_in(&source, 7) ? halo : NULL;
    drawn.products = !drawn.halo && one_in(&source, 3);
    if (!one_in(&source, 3))
        for (int side = 0; side < 2; side++)
            drawn.boxes[side] = (box_style)draw_between(
                &source, BOXES_DEFAULT, drawn.problem.batch > 1 ? BOXES_INTERLEAVED : BOXES_CUTS);
    drawn.unaligned = one_in(&source, 2);
    drawn.repeats = one_in(&source, 6);
    draw_process_grid(&source, &drawn, options);
    draw_transport(&source, ranks, options);
    if (one_in(&source, 4))
        append(options, "threads=%d ", draw_between(&source, 2, 3));
    int engine = draw_between(&source, 0, count_names(engine_names()) - 1);
    if (one_in(&source, 2) && engines >> engine & 1)
        append(options, "engine=%s ", engine_names()[engine]);
    if (one_in(&source, 3))
        append(options, "buffers=library ");
    bool is_given = one_in(&source, 4);
    if (is_given)
        append(options, "workspace=given ");
    if (one_in(&source, 6))
        append(options, "wire=f32 ");
    if (drawn.products && (is_given || one_in(&source, 4)))
        append(options, "products=now ");
    if (one_in(&source, 4))
        append(options, "memory=low ");
    if (one_in(&source, 2))
        append(options, "combine=on ");
    bool needs_operator = draw == draw_problem_for_operator;
    if (needs_operator)
        drawn.halo = NULL;
    if (!drawn.halo && suits_operators(&drawn.problem) && (needs_operator || one_in(&source, 6)))
        draw_operator(&source, &drawn);
    return drawn;
}

static unsigned find_engines(void) {
    unsigned engines = 0;
    for (int i = 0; engine_names()[i]; i++) {
        text option = formatted("engine=%s", engine_names()[i]);
        if (try_options(option.characters) != WEFFT_UNSUPPORTED)
            engines |= 1U << i;
        else
            note("  skipped %s: %s", option.characters, wefft_error_message());
    }
    return engines;
}

/* A seed's rank count follows from the world's size, or under --all-ranks is that. Taking the
 * counts in turn lets the ranks that are not needed sleep. */
void check_random_trials(problem_drawer *draw) {
    unsigned engines = find_engines();
    int world = size_of(MPI_COMM_WORLD);
    for (int ranks = 1; ranks <= world; ranks++)
        for (uint64_t seed = settings.seed; seed < settings.seed + (uint64_t)settings.count;
             seed++) {
            if (ranks != (settings.uses_all_ranks ? world : 1 + (int)(seed % (uint64_t)world)))
                continue;
            text options = {0};
            wefft_halo halo;
            trial drawn = draw_trial(draw, seed, ranks, engines, &options, &halo);
            check_trial(&drawn);
        }
}

void check_random_operators(void) {
    check_random_trials(draw_problem_for_operator);
}

static void problems(void) {
    check_random_trials(draw_problem);
}

const test random_tests[] = {{"problems", problems}, {0}};
