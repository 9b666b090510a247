/* wefft_save and wefft_load. The files are read and written here without the library. */
#include "groups.h"
#include "trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static text folder, path;

static void open_folder(void) {
    folder = formatted("/tmp/wefft-files-XXXXXX");
    if (rank_in(MPI_COMM_WORLD) == 0)
        expect(mkdtemp(folder.characters), "there is no folder for the files");
    MPI_Bcast(&folder, sizeof folder, MPI_BYTE, 0, MPI_COMM_WORLD);
    path = formatted("%s/state.npy", folder.characters);
}

static void close_folder(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in(MPI_COMM_WORLD) == 0) {
        unlink(path.characters);
        expect(rmdir(folder.characters) == 0, "an unfinished file is left in %s",
               folder.characters);
    }
}

/* Each element is its own place in C order, and an imaginary part the negative of that. */
typedef struct {
    wefft_type type;
    int ndim;
    int64_t shape[WEFFT_MAX_DIMS], fields;
    bool has_field_axis;
} numbering;

static numbering numbering_of(const wefft_problem *problem, wefft_side side, int64_t fields) {
    numbering whole = {problem->type, problem->ndim, .fields = fields ? fields : 1, fields > 0};
    memcpy(whole.shape, problem->shape, sizeof whole.shape);
    if (side == WEFFT_OUT)
        expect_ok(wefft_problem_output(problem, &whole.type, whole.shape), "the output");
    return whole;
}

static void write_number(char *address, const numbering *whole, const cell *at) {
    int64_t place = at->number;
    for (int d = 0; d < whole->ndim; d++)
        place = place * whole->shape[d] + at->index[d];
    write_element(address, whole->type, (double)place * (1 - I));
}

static void number_box(const buffer *array, const wefft_box *box, const numbering *whole) {
    for (cell at = {0}; next_cell(&at, box, whole->ndim, whole->fields);)
        write_number(element_at(array, at.offset, whole->type), whole, &at);
}

typedef struct {
    char *bytes;
    size_t size;
} contents;

/* As numpy.save writes it on a little-endian machine. */
static contents file_of(const numbering *whole, bool is_fortran) {
    static const char *const types[] = {"<f8", "<f4", "<c16", "<c8"};
    text header = formatted("\x93NUMPY\1___{'descr': '%s', 'fortran_order': %s, 'shape': (",
                            types[whole->type], is_fortran ? "True" : "False");
    if (whole->has_field_axis)
        append(&header, "%" PRId64 ", ", whole->fields);
    wefft_box all = {0};
    int64_t stride = is_fortran ? whole->fields : 1;
    for (int d = 0; d < whole->ndim; d++) {
        int axis = is_fortran ? d : whole->ndim - 1 - d;
        append(&header, "%s%" PRId64, d ? ", " : "", whole->shape[d]);
        all.count[axis] = whole->shape[axis];
        all.stride[axis] = stride;
        stride *= whole->shape[axis];
    }
    all.field_stride = is_fortran ? 1 : stride;
    append(&header, "%s), }", whole->ndim + whole->has_field_axis == 1 ? "," : "");
    append(&header, "%*s\n", 63 - (int)strlen(header.characters) % 64, "");
    size_t offset = strlen(header.characters), each = element_bytes(whole->type);
    contents file = {.size =
                         offset + (size_t)(box_volume(&all, whole->ndim) * whole->fields) * each};
    file.bytes = allocate(file.size, 1);
    memcpy(file.bytes, header.characters, offset);
    memcpy(file.bytes + 7, (unsigned char[]){0, offset - 10, 0}, 3);
    for (cell at = {0}; next_cell(&at, &all, whole->ndim, whole->fields);)
        write_number(file.bytes + offset + (size_t)at.offset * each, whole, &at);
    return file;
}

/* Collective. */
static void put_file(MPI_Comm comm, const numbering *whole, bool is_fortran, size_t missing_bytes) {
    MPI_Barrier(comm);
    if (rank_in(comm) == 0) {
        contents wanted = file_of(whole, is_fortran);
        FILE *file = fopen(path.characters, "w");
        expect(file && fwrite(wanted.bytes, wanted.size - missing_bytes, 1, file) == 1 &&
                   fclose(file) == 0,
               "cannot write the test's file");
        free(wanted.bytes);
    }
    MPI_Barrier(comm);
}

static void expect_file(MPI_Comm comm, const numbering *whole) {
    if (rank_in(comm) != size_of(comm) - 1)
        return;
    contents wanted = file_of(whole, false);
    char *found = allocate(wanted.size + 1, 1);
    FILE *file = fopen(path.characters, "r");
    expect(file && fread(found, 1, wanted.size + 1, file) == wanted.size &&
               memcmp(found, wanted.bytes, wanted.size) == 0,
           "the file differs from NumPy's");
    if (file)
        (void)fclose(file);
    free(found);
    free(wanted.bytes);
}

/* Saves the array, and loads it from a file in either order. All outside the interior keeps its
 * filler. A negative count of fields stands for the calls that take none. */
static void check_array(MPI_Comm comm, wefft_plan *plan, wefft_side side, const numbering *whole,
                        int64_t fields, bool is_halo) {
    int64_t offset = 0;
    wefft_box box = is_halo ? wefft_halo_interior(plan, &offset) : wefft_plan_box(plan, side);
    size_t each = element_bytes(whole->type);
    size_t bytes = wefft_plan_bytes(plan, side) + (size_t)(box.field_stride * whole->fields) * each;
    buffer array = {0};
    if (expect_ok(open_buffer(&array, plan, bytes, 0), "allocating")) {
        buffer interior = array;
        interior.offset += (size_t)offset * each;
        number_box(&interior, &box, whole);
        uint64_t digest = digest_of_buffer(&array);
        upload(&array);
        expect_ok(fields < 0
                      ? wefft_save(plan, side, array.pointer, path.characters)
                      : wefft_save_fields(plan, side, fields, array.pointer, path.characters),
                  "saving");
        expect_file(comm, whole);
        for (int is_fortran = 0; is_fortran < 2; is_fortran++) {
            put_file(comm, whole, is_fortran, 0);
            wipe_array(&array);
            upload(&array);
            expect_ok(fields < 0
                          ? wefft_load(plan, side, array.pointer, path.characters)
                          : wefft_load_fields(plan, side, fields, array.pointer, path.characters),
                      "loading");
            download(&array);
            expect(digest_of_buffer(&array) == digest, "the loaded array differs");
        }
    }
    close_buffer(&array);
}

static void check_problem(const trial *wanted) {
    MPI_Comm comm = MPI_COMM_NULL;
    wefft_plan *plan = join_first_ranks(wanted->ranks, &comm) ? plan_trial(comm, wanted) : NULL;
    int64_t batch = wanted->problem.batch;
    for (wefft_side side = WEFFT_IN; plan && side <= WEFFT_OUT; side++) {
        numbering whole = numbering_of(&wanted->problem, wanted->halo ? wanted->halo->side : side,
                                       batch > 1 ? batch : 0);
        check_array(comm, plan, side, &whole, -1, wanted->halo);
    }
    wefft_plan_destroy(plan);
}

static int some_ranks(void) {
    return size_of(MPI_COMM_WORLD);
}

static void random_boxes(void) {
    open_folder();
    for (uint64_t seed = settings.seed; seed < settings.seed + (uint64_t)settings.count; seed++) {
        chance source = chance_for(seed, 'F');
        trial wanted = {.seed = seed, .ranks = draw_between(&source, 1, some_ranks())};
        wefft_problem *problem = &wanted.problem;
        problem->ndim = one_in(&source, 6) ? WEFFT_MAX_DIMS : draw_between(&source, 1, 4);
        problem->type = (wefft_type)draw_between(&source, WEFFT_F64, WEFFT_C64);
        problem->batch = draw_between(&source, 0, 3);
        for (int d = 0; d < problem->ndim; d++)
            problem->shape[d] = draw_between(&source, 1, problem->ndim > 4 ? 3 : 11);
        for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
            wanted.boxes[side] = (box_style)draw_between(&source, BOXES_DEFAULT, BOXES_INTERLEAVED);
        check_problem(&wanted);
    }
    close_folder();
}

/* These have more extents than ranks, cut along the first axis, the last, and between fields. */
static void large_and_empty_arrays(void) {
    static const wefft_problem problems[] = {
        {3, {131, 97, 83}, WEFFT_F32, .kind = {WEFFT_NONE, WEFFT_NONE, WEFFT_NONE}},
        {2, {2, 300001}, WEFFT_F32, .kind = {WEFFT_NONE, WEFFT_NONE}},
        {2, {300, 300}, WEFFT_C64, {WEFFT_NONE, WEFFT_NONE}, .batch = 7},
        {2, {0, 4}, WEFFT_F64, .kind = {WEFFT_NONE, WEFFT_FFT}}};
    open_folder();
    for (int i = 0; i < LENGTH(problems); i++)
        check_problem(&(trial){problems[i], .seed = (uint64_t)i,
                               .ranks = 2 + (i == 0 && some_ranks() > 2),
                               .boxes = {BOXES_DEFAULT, i < 3 ? BOXES_CUTS : BOXES_DEFAULT}});
    close_folder();
}

static void halos_and_operators(void) {
    open_folder();
    const wefft_problem problem = {.ndim = 3, .shape = {7, 6, 8}};
    check_problem(&(trial){problem, &(wefft_halo){{1, 0, 2}, {true}, .side = WEFFT_OUT},
                           .ranks = some_ranks()});
    for (int from = 3; from <= 6; from += 3) {
        wefft_plan *plan = plan_trial(MPI_COMM_WORLD, &(trial){problem, .fields = {from, 3}});
        numbering one = numbering_of(&problem, WEFFT_IN, 0);
        numbering three = numbering_of(&problem, WEFFT_OUT, 3);
        if (!plan)
            continue;
        check_array(MPI_COMM_WORLD, plan, WEFFT_IN, &one, -1, false);
        check_array(MPI_COMM_WORLD, plan, WEFFT_OUT, &three, from == 3 ? -1 : 3, false);
        if (from != 3)
            expect_refusal(MPI_COMM_WORLD, wefft_save(plan, WEFFT_OUT, NULL, path.characters),
                           WEFFT_INVALID, "6 and 3 fields|wefft_save_fields");
        wefft_plan_destroy(plan);
    }
    close_folder();
}

static void expect_invalid(wefft_status status, const char *causes) {
    expect_refusal(MPI_COMM_WORLD, status, WEFFT_INVALID, causes);
}

static void bad_files(wefft_plan *plan, numbering right, const buffer *array) {
    const char *name = path.characters;
    expect_invalid(wefft_load(plan, WEFFT_IN, array->pointer, name), "state.npy|No such file");
    put_file(MPI_COMM_WORLD, &right, false, 1);
    expect_invalid(wefft_load(plan, WEFFT_IN, array->pointer, name), "state.npy is cut off");
    numbering wrong = right;
    wrong.type = WEFFT_C64;
    put_file(MPI_COMM_WORLD, &wrong, false, 0);
    expect_invalid(wefft_load(plan, WEFFT_IN, array->pointer, name), "state.npy|complex64|float64");
    expect_invalid(wefft_load_converted(plan, WEFFT_IN, array->pointer, name), "complex64|float64");
    wrong = (numbering){WEFFT_F64, 2, {6, 10}, 1, false};
    put_file(MPI_COMM_WORLD, &wrong, false, 0);
    expect_invalid(wefft_load(plan, WEFFT_IN, array->pointer, name), "state.npy|(6, 10)|(10, 6)");
    download(array);
    expect_only_filler(array);
    wefft_file_header header = {0};
    expect(wefft_read_header(name, &header) == WEFFT_OK && header.ndim == 2 &&
               header.shape[1] == 10 && header.type == WEFFT_F64 && header.element_bytes == 8,
           "the header is misread");
}

/* One value, on the last rank, is too large for single precision. */
static void overflowing_file(const buffer *array) {
    wefft_problem problem = {.ndim = 2, .shape = {10, 6}};
    double values[60] = {rank_in(MPI_COMM_WORLD) == some_ranks() - 1 ? 1e300 : 1};
    wefft_plan *wide = NULL;
    if (expect_ok(wefft_plan_create(MPI_COMM_WORLD, &problem, &wide), "planning"))
        expect_ok(wefft_save(wide, WEFFT_IN, values, path.characters), "saving");
    wefft_plan_destroy(wide);
    problem.type = WEFFT_F32;
    wefft_plan *narrow = plan_trial(MPI_COMM_WORLD, &(trial){.problem = problem});
    expect_invalid(wefft_load_converted(narrow, WEFFT_IN, array->pointer, path.characters),
                   "state.npy overflows|1e+300");
    wefft_plan_destroy(narrow);
    download(array);
    expect_only_filler(array);
}

static void bad_saves(wefft_plan *plan, numbering right, void *array) {
    const char *name = path.characters;
    bool is_last = rank_in(MPI_COMM_WORLD) == some_ranks() - 1;
    put_file(MPI_COMM_WORLD, &right, false, 0);
    expect_invalid(wefft_save(plan, WEFFT_IN, is_last ? NULL : array, name), "NULL");
    expect_invalid(wefft_save(plan, WEFFT_IN, array, is_last ? NULL : name), "path is NULL");
    expect_invalid(wefft_save(plan, WEFFT_IN, array, is_last ? "other" : name), "share one file");
    expect_invalid(wefft_save(plan, 2, array, name), "no wefft_side");
    expect_invalid(wefft_save(plan, is_last, array, name), "disagree on the side");
    expect_invalid(wefft_save(plan, WEFFT_IN, array, folder.characters), "not a regular file");
    text new_folder = folder;
    append(&new_folder, "/new/");
    expect_invalid(wefft_save(plan, WEFFT_IN, array, new_folder.characters), "new/|No such file");
    expect_invalid(wefft_save_fields(plan, WEFFT_IN, -1, array, name), "-1 fields");
    expect_invalid(wefft_save_fields(plan, WEFFT_IN, INT64_MAX, array, name), "cannot have");
    expect_invalid(is_last ? wefft_load(plan, WEFFT_IN, array, name)
                           : wefft_save(plan, WEFFT_IN, array, name),
                   "saves an array|loads an array");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){200, usual.rlim_max});
    wefft_status status = wefft_save(plan, WEFFT_IN, array, name);
    setrlimit(RLIMIT_FSIZE, &usual);
    expect_refusal(MPI_COMM_WORLD, status, WEFFT_FAILED, "state.npy|too large");
    expect_file(MPI_COMM_WORLD, &right);
}

static void bad_input(void) {
    const wefft_problem problem = {.ndim = 2, .shape = {10, 6}};
    open_folder();
    wefft_plan *plan = plan_trial(MPI_COMM_WORLD, &(trial){.problem = problem});
    buffer array = {0};
    if (plan && expect_ok(open_buffer(&array, plan, 1024, 0), "allocating")) {
        upload(&array);
        bad_files(plan, numbering_of(&problem, WEFFT_IN, 0), &array);
        overflowing_file(&array);
        bad_saves(plan, numbering_of(&problem, WEFFT_IN, 0), array.pointer);
    }
    close_buffer(&array);
    wefft_plan_destroy(plan);
    close_folder();
}

const test file_tests[] = {{"random_boxes", random_boxes},
                           {"large_and_empty_arrays", large_and_empty_arrays},
                           {"halos_and_operators", halos_and_operators},
                           {"bad_input", bad_input},
                           {0}};
