/* Wefft: distributed FFTs and transposes on CPUs and NVIDIA GPUs, over MPI.
 *
 * A box is one rank's part of a global array. A problem is an array, what to do along each axis,
 * and the boxes before and after. A plan runs a problem, forward or backward. In every structure,
 * zero is the default.
 *
 * A call marked collective is made by all ranks of the plan's communicator, in one order. It
 * returns the same status on all of them, and wefft_error_message() then gives the same text. All
 * other calls are local. The library never aborts, and prints only when asked. */
#ifndef WEFFT_H
#define WEFFT_H

#ifndef WEFFT_WITHOUT_MPI /* defined by code that needs the types alone */
#include <mpi.h>
#endif
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WEFFT_VERSION_MAJOR 0
#define WEFFT_VERSION_MINOR 1
#define WEFFT_VERSION_PATCH 0

#define WEFFT_MAX_DIMS 8

/* Complex values are interleaved pairs, as in C, C++, Fortran and NumPy. */
typedef enum { WEFFT_F64, WEFFT_F32, WEFFT_C128, WEFFT_C64 } wefft_type;

/* What to do along one axis. Real input halves the WEFFT_RFFT axis, or else the last WEFFT_FFT
 * axis, to n/2 + 1 entries. The cosine and sine kinds are those of scipy.fft.dctn and dstn. The
 * Hartley kind is the real minus the imaginary part of the Fourier transform, and takes no `modes`.
 * These kinds treat the two parts of complex data separately. */
typedef enum {
    WEFFT_UNSET,
    WEFFT_FFT,
    WEFFT_NONE,
    WEFFT_RFFT,
    WEFFT_DCT1,
    WEFFT_DCT2,
    WEFFT_DCT3,
    WEFFT_DCT4,
    WEFFT_DST1,
    WEFFT_DST2,
    WEFFT_DST3,
    WEFFT_DST4,
    WEFFT_DHT
} wefft_kind;

/* The direction that is divided by the number of transformed points. WEFFT_NORM_ORTHO divides
 * both by its square root. */
typedef enum {
    WEFFT_NORM_BACKWARD,
    WEFFT_NORM_NONE,
    WEFFT_NORM_FORWARD,
    WEFFT_NORM_ORTHO
} wefft_norm;

typedef enum { WEFFT_HOST, WEFFT_CUDA } wefft_platform;

/* The two ends of the forward direction. */
typedef enum { WEFFT_IN, WEFFT_OUT } wefft_side;

typedef enum { WEFFT_FORWARD, WEFFT_BACKWARD } wefft_direction;

typedef enum {
    WEFFT_OK,
    WEFFT_INVALID,     /* the request is wrong */
    WEFFT_UNSUPPORTED, /* this build or this machine cannot serve it */
    WEFFT_NO_MEMORY,
    WEFFT_BUSY,  /* the plan already has a run in flight */
    WEFFT_FAILED /* MPI, CUDA or the system failed */
} wefft_status;

/* Fortran's notation has the axes in reverse, and counts them and their indices from 1. */
typedef enum { WEFFT_C_NOTATION, WEFFT_FORTRAN_NOTATION } wefft_notation;

/* Element i of field f lies at f * field_stride + sum((i[d] - start[d]) * stride[d]) elements from
 * the array's pointer. All strides zero means dense, with the last axis fastest. Gaps are never
 * touched. */
typedef struct {
    int64_t start[WEFFT_MAX_DIMS], count[WEFFT_MAX_DIMS], stride[WEFFT_MAX_DIMS];
    int64_t field_stride; /* between the fields of a batch; zero: one after another */
} wefft_box;

typedef struct {
    int ndim;
    int64_t shape[WEFFT_MAX_DIMS];   /* the lengths of the transforms */
    wefft_type type;                 /* of the input; see wefft_problem_output */
    wefft_kind kind[WEFFT_MAX_DIMS]; /* on every axis, or on none: WEFFT_FFT everywhere */
    int64_t points[WEFFT_MAX_DIMS];  /* the input holds only the first so many; zero: all */
    int64_t modes[WEFFT_MAX_DIMS];   /* the output is the spectrum of so many points; zero: all */
    int64_t batch;                   /* fields; zero: one */
    const wefft_box *in, *out;       /* this rank's; NULL on all ranks: the library chooses */
    wefft_norm norm;
    wefft_platform platform;
    void *stream;         /* the CUDA stream that orders the work; NULL: the legacy default */
    bool in_place;        /* input and output are one buffer, of the larger size */
    const char *options;  /* key=value words; WEFFT_OPTIONS overrides them key by key */
    int64_t reserved[32]; /* must be zero */
} wefft_problem;

/* Ghost cells around the boxes of one side of a problem, corners included. */
typedef struct {
    int64_t width[WEFFT_MAX_DIMS]; /* on each of an axis's two ends */
    bool periodic[WEFFT_MAX_DIMS]; /* if not, the cells beyond the array's ends are left alone */
    wefft_side side;
    int64_t reserved[16]; /* must be zero */
} wefft_halo;

/* Part of the spectrum, for a wefft_callback to read and change. */
typedef struct {
    wefft_box box; /* in the output's global indices, with the strides of `data` */
    int64_t first_field, fields;
    void *data; /* the box's first element, of the output's type */
    int thread; /* below the option threads; calls on different threads run at once */
} wefft_tile;

/* It must not call Wefft or MPI. */
typedef void wefft_callback(const wefft_tile *tile, void *context);

/* Some points of all an operator's fields. Each field's points are dense, with the last axis
 * fastest, so a function that needs no indices is one loop. */
typedef struct {
    wefft_box box;    /* in global indices, with the strides and field_stride of both arrays */
    int64_t size;     /* points */
    const void *from; /* field f begins f * box.field_stride elements from here */
    void *to;         /* likewise; it never overlaps `from`, and all of it must be written */
    int thread;       /* below the option threads; calls on different threads run at once */
} wefft_points;

/* It must not call Wefft or MPI. */
typedef void wefft_pointwise(const wefft_points *points, void *context);

/* Turns some fields into others, point by point, on one side of a problem and in that side's type.
 * On WEFFT_IN, to = forward(f(backward(from))), as for a nonlinear term. On WEFFT_OUT,
 * to = backward(f(forward(from))), as for a filter or a solve. */
typedef struct {
    wefft_side side;
    int from_fields, to_fields; /* zero: one */
    wefft_pointwise *function;  /* on the host */
    /* On a GPU: statements in CUDA C++ for one point, which see from[f], to[f], index[d] and the
     * device pointer `context`. */
    const char *source;
    int64_t reserved[16]; /* must be zero */
} wefft_operator;

typedef struct wefft_plan wefft_plan;

typedef struct {
    double total;  /* seconds that this rank spent in wefft_plan_create */
    double paging; /* the part of them spent faulting in the workspace's pages */
} wefft_setup_time;

typedef struct {
    int ndim; /* any axis of fields included */
    int64_t shape[WEFFT_MAX_DIMS + 1];
    wefft_type type;    /* the file's, or else the one in which scipy.fft would compute */
    int element_bytes;  /* in the file */
    bool fortran_order; /* axis 0 is the fastest in the file */
    int64_t reserved[8];
} wefft_file_header;

#pragma GCC visibility push(default)

/* ---- Plans ---- */

#ifndef WEFFT_WITHOUT_MPI
/* Collective. The plan copies the problem, its boxes and its options, and stays valid if `comm` is
 * freed. A Cartesian communicator sets the process grid. On failure *plan is NULL. */
wefft_status wefft_plan_create(MPI_Comm comm, const wefft_problem *problem, wefft_plan **plan);

/* Collective. A plan that transforms nothing, but fills the ghost cells of an array forward, and
 * backward adds them to the cells that they mirror. The array is the halo's side of the problem,
 * and that side's box is its interior. If that is dense, so is the ghosted box; any other strides
 * must have room for the ghost cells. Both of the plan's boxes are the ghosted one, and both
 * pointers of a run point at that. */
wefft_status wefft_halo_create(MPI_Comm comm, const wefft_problem *problem, const wefft_halo *halo,
                               wefft_plan **plan);

/* Collective. A plan that can also apply this operator, which it copies with its source. The
 * problem's batch is zero, and all other calls see a plan for one field. */
wefft_status wefft_operator_create(MPI_Comm comm, const wefft_problem *problem,
                                   const wefft_operator *op, wefft_plan **plan);

/* Collective. Like wefft_plan_create, but it times the candidates of the problem's effort even
 * where wisdom has an answer. Rank 0 prints each trial to `progress`, and then a table to
 * `ranking`; both may be NULL. */
wefft_status wefft_plan_tune(MPI_Comm comm, const wefft_problem *problem, FILE *progress,
                             FILE *ranking, wefft_plan **plan);
#endif

/* Plans for this process alone, which neither need nor start MPI. No call on such a plan calls MPI,
 * so any thread may make it at any time. They have no use for the option transport. */
wefft_status wefft_plan_create_local(const wefft_problem *problem, wefft_plan **plan);
wefft_status wefft_halo_create_local(const wefft_problem *problem, const wefft_halo *halo,
                                     wefft_plan **plan);
wefft_status wefft_operator_create_local(const wefft_problem *problem, const wefft_operator *op,
                                         wefft_plan **plan);
wefft_status wefft_plan_tune_local(const wefft_problem *problem, FILE *progress, FILE *ranking,
                                   wefft_plan **plan);

/* Collective. Takes NULL, and waits for a run in flight. After MPI_Finalize it is local, and still
 * frees the memory. */
void wefft_plan_destroy(wefft_plan *plan);

/* This rank's box, with its strides filled in. */
wefft_box wefft_plan_box(const wefft_plan *plan, wefft_side side);

/* Of a halo's plan: the box without its ghost cells, with the ghosted strides, as a transform takes
 * it. *offset, unless that is NULL, gets the elements from the ghosted box's first one to its
 * first. */
wefft_box wefft_halo_interior(const wefft_plan *plan, int64_t *offset);

/* Any rank's box, as a dense one. A rank outside the communicator has an empty box. */
wefft_box wefft_plan_box_of(const wefft_plan *plan, wefft_side side, int rank);

/* The rank that holds an index (ndim entries), not as a ghost cell; -1 if it lies outside the
 * array. */
int wefft_plan_owner(const wefft_plan *plan, wefft_side side, const int64_t *index);

/* Gives each index of this rank's output box along `axis` its wavenumber, for a period of `length`
 * or, under a cosine or sine kind, that distance between the walls. Along a Fourier or Hartley
 * axis that is not halved they have the signs of fftfreq, and along an untransformed one they are
 * zero. */
wefft_status wefft_plan_wavenumbers(const wefft_plan *plan, int axis, double length,
                                    double *wavenumbers);

/* The same for odd derivatives: zero at the Nyquist mode of a Fourier or Hartley axis with an even
 * number of modes, which has no partner of the opposite sign. */
wefft_status wefft_plan_odd_wavenumbers(const wefft_plan *plan, int axis, double length,
                                        double *wavenumbers);

/* Likewise, how often each index counts in a sum over the whole spectrum: 2 where an index of the
 * halved axis stands for its conjugate too, and otherwise 1. */
wefft_status wefft_plan_weights(const wefft_plan *plan, int axis, double *weights);

/* The bytes that this rank's box spans, all fields included. An in-place buffer needs the larger of
 * the two sides. */
size_t wefft_plan_bytes(const wefft_plan *plan, wefft_side side);

/* The bytes that a factor of this type spans: on WEFFT_OUT for wefft_convolve, and on WEFFT_IN for
 * wefft_modulate. It is 0 for a side or a type that does not exist. */
size_t wefft_plan_factor_bytes(const wefft_plan *plan, wefft_side side, wefft_type factor_type);

/* The working memory that the plan holds on this rank, on its platform. Under workspace=given it is
 * the size to supply, and above zero. */
size_t wefft_plan_workspace_bytes(const wefft_plan *plan);

/* Options that make the same plan again. The plan owns the text. */
const char *wefft_plan_options(const wefft_plan *plan);

wefft_setup_time wefft_plan_setup_time(const wefft_plan *plan);

/* Prints this rank's memory, and each step's bytes, imbalance and time in its direction's last run.
 * It waits for the GPU to get through that run. Runs replayed as a CUDA graph are not timed. */
wefft_status wefft_plan_report(const wefft_plan *plan, FILE *file);

/* Orders later runs of a CUDA plan on `stream`, and after the plan's earlier runs. */
wefft_status wefft_plan_set_stream(wefft_plan *plan, void *stream);

/* ---- Running ---- */

/* Collective. Each pointer is the address of its box's first element, aligned to the scalar type,
 * in the platform's memory; it may be NULL where the box is empty. The source is left unchanged
 * unless the plan is in place. A CUDA plan may return before the GPU is done. */
wefft_status wefft_forward(wefft_plan *plan, const void *in, void *out);
wefft_status wefft_backward(wefft_plan *plan, const void *spectrum, void *result);

/* Collective. to = backward(factor * forward(from)), and to = forward(factor * backward(from));
 * `to` may be `from`. The factor is one field, real or complex, in the plan's precision, and has
 * the strides of the box on its side: the output's, and the input's. Real data takes a real factor.
 * The first call prepares the plan for it, and may enlarge the workspace; see the option products.
 */
wefft_status wefft_convolve(wefft_plan *plan, const void *from, const void *factor,
                            wefft_type factor_type, void *to);
wefft_status wefft_modulate(wefft_plan *plan, const void *from, const void *factor,
                            wefft_type factor_type, void *to);

/* Collective. The same for a factor with these strides (ndim entries, in its own elements), or with
 * the box's if they are NULL. A stride of zero repeats the factor along that axis. */
wefft_status wefft_convolve_strided(wefft_plan *plan, const void *from, const void *factor,
                                    wefft_type factor_type, const int64_t *strides, void *to);
wefft_status wefft_modulate_strided(wefft_plan *plan, const void *from, const void *factor,
                                    wefft_type factor_type, const int64_t *strides, void *to);

/* Collective, on the host. Like wefft_convolve, but the callback does what it likes to the
 * spectrum, while that is in cache. It sees each element once, in tiles that are whole along
 * `axis`, which the output's boxes must be too. An axis of -1 asks for nothing. */
wefft_status wefft_convolve_with(wefft_plan *plan, const void *from, int axis,
                                 wefft_callback *callback, void *context, void *to);

/* Collective. Applies the plan's operator, which sees each point once, and gets `context`. Both
 * arrays have the box of the side opposite to the operator's, with their fields a field_stride of
 * that box apart. `to` may be `from`. */
wefft_status wefft_apply(wefft_plan *plan, const void *from, void *to, void *context);

/* Collective, but waits for no other rank: a fault in any rank's arrays shows at test or wait. The
 * arrays belong to the run until one of those ends it. Several plans may have a run in flight, if
 * all ranks start them in one order; another run on such a plan gives WEFFT_BUSY. */
wefft_status wefft_start(wefft_plan *plan, wefft_direction direction, const void *from, void *to);

/* Both do the work of every run in flight, which advances only inside calls that run a plan. When
 * this plan's run is over they end it, and return its status. Without a run, they succeed. */
wefft_status wefft_test(wefft_plan *plan, bool *done);
wefft_status wefft_wait(wefft_plan *plan);

/* ---- Memory, for programs that run on either platform ---- */

/* Collective; `bytes` may differ between ranks, and even zero gives an address. The memory suits
 * the plan's platform and, under buffers=library or workspace=given, its transports. The caller
 * owns it: it outlives the plan, and serves other plans too. */
wefft_status wefft_allocate(wefft_plan *plan, size_t bytes, void **memory);

/* Collective over the ranks that allocated together. Takes NULL. */
void wefft_free(void *memory);

/* Collective, for a plan under workspace=given. The memory has wefft_plan_workspace_bytes or more,
 * at any address. It comes from wefft_allocate, unless the plan's transports only send MPI or NCCL
 * messages. Between runs it is the caller's, and plans that never run at once may share it. */
wefft_status wefft_plan_set_workspace(wefft_plan *plan, void *memory, size_t bytes);

/* Collective. The same with the workspace of `other`, which may be destroyed first unless it has
 * ranks that this plan lacks. */
wefft_status wefft_plan_share_workspace(wefft_plan *plan, const wefft_plan *other);

/* Copies between any two of host memory and the plan's platform memory, after the plan's earlier
 * runs. The copy is complete on return. */
wefft_status wefft_copy(wefft_plan *plan, void *to, const void *from, size_t bytes);

/* Waits until this rank's part of the plan's earlier runs is complete. */
wefft_status wefft_synchronize(wefft_plan *plan);

/* ---- Files in NumPy's .npy format ---- */

/* Collective. One file holds the whole array of that side, whatever the ranks and boxes, without
 * ghost cells. Several fields are its first axis: the batch's, or on the side of wefft_apply's
 * arrays the operator's. The array is in the platform's memory, and both calls are complete on
 * return. Saving replaces a file at once or not at all. Loading needs the array's shape and type.
 */
wefft_status wefft_save(wefft_plan *plan, wefft_side side, const void *array, const char *path);
wefft_status wefft_load(wefft_plan *plan, wefft_side side, void *array, const char *path);

/* Collective. The same for an array of so many fields, a field_stride of the box apart; zero: one,
 * without an axis in the file. An operator that changes the number of fields needs these. */
wefft_status wefft_save_fields(wefft_plan *plan, wefft_side side, int64_t fields, const void *array,
                               const char *path);
wefft_status wefft_load_fields(wefft_plan *plan, wefft_side side, int64_t fields, void *array,
                               const char *path);

/* Collective. Like wefft_load, for a file of any floats, integers or booleans, or for a complex
 * array of complex numbers too. It fails if the largest value is beyond the type's range. */
wefft_status wefft_load_converted(wefft_plan *plan, wefft_side side, void *array, const char *path);

/* Needs neither a plan nor MPI. It fails for a file that no plan could load. */
wefft_status wefft_read_header(const char *path, wefft_file_header *header);

/* For the handler of a signal that ends the process. It removes the unfinished file of a save that
 * is under way; of several on different threads, the first. */
void wefft_abandon_save(void);

/* ---- Without a plan; none of these needs MPI to be initialised ---- */

/* The cause of this thread's last failure. The text stays until its next failure. */
const char *wefft_error_message(void);

/* For a rank that has found a fault of its own. This thread's next collective call that returns a
 * status does no work, and fails on all ranks with this status and text; after wefft_start, at test
 * or wait. The rank still makes that call, where only the plan or the communicator must be valid.
 * The text is copied. WEFFT_OK withdraws a refusal. */
void wefft_refuse(wefft_status status, const char *message);

/* Sets how this thread's messages and reports write axes, shapes, grids and boxes, and returns the
 * earlier setting. Arguments and options keep C's order. */
wefft_notation wefft_set_notation(wefft_notation notation);

/* The type and the shape (ndim entries) of the forward output. Either pointer may be NULL. */
wefft_status wefft_problem_output(const wefft_problem *problem, wefft_type *type, int64_t *shape);

/* The least length from `least` on that is fast for this kind on every platform; 0 if there is
 * none. */
int64_t wefft_next_fast_size(int64_t least, wefft_kind kind);

/* The dense box of `rank` when axis d is cut into grid[d] parts, the larger parts first. Ranks run
 * in C order over the grid. A rank outside the grid, or an invalid argument, gives an empty box. */
wefft_box wefft_split(int ndim, const int64_t *shape, const int *grid, int rank);

/* Prints the steps, messages and memory that `problem`, with default boxes, would have on `ranks`
 * ranks. They count as one node unless the option node_size says otherwise. */
wefft_status wefft_print_schedule(const wefft_problem *problem, int ranks, FILE *file);

/* Prints the version, the MPI, the vector set, the GPUs, and each transport and engine or why it
 * is missing. */
void wefft_print_info(FILE *file);

/* Prints the options as a Markdown table. */
void wefft_print_options(FILE *file);

/* The library's version, as "major.minor.patch". */
const char *wefft_version(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
