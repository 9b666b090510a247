/* A contender is a library, or the floor. An entry is one of its plans for the case in hand. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "arrays.h"

#include <wefft.h>

enum { REMARK_SIZE = 1024 };

typedef struct contender contender;

typedef enum { ENTRY_READY, ENTRY_MISSING, ENTRY_FAILED } entry_status;

/* Wefft's boxes. All but the first and the last are slabs along axis 0 in. The second to the fourth
 * are FFTW's: fields are interleaved, and real rows are padded if in place. */
typedef enum {
    BOXES_DEFAULT,
    BOXES_PADDED,  /* slabs along axis 1 out */
    BOXES_SWAPPED, /* the same, with axis 1 outermost in memory */
    BOXES_NATURAL, /* slabs along axis 0 out */
    BOXES_FORTRAN, /* slabs along axis 1 out, and then the axes numbered backwards */
    BOXES_GHOSTS,  /* slabs along axis 1 out, with margins on both sides */
    BOXES_BRICKS,  /* all axes cut, on both sides */
    LAYOUT_COUNT
} box_layout;

typedef struct {
    const contender *maker;
    wefft_problem problem; /* unscaled; says whether in place, and holds Wefft's options */
    MPI_Comm comm;         /* of the ranks that work */
    bool convolves;        /* a round trip multiplies the spectrum by a factor */
    wefft_type factor_type;
    box_layout layout;
    bool plans_only; /* Wefft's alone: it needs no arrays */

    /* Set by the contender. */
    entry_status status;
    char remark[REMARK_SIZE]; /* its version or settings, or why it is not ready */
    memory_kind memory;
    wefft_box boxes[2]; /* by side, as are the next two */
    size_t bytes[2];
    void *arrays[2];
    void *plans[2];          /* by direction */
    void *padded;            /* cuFFT's alone: the whole spectrum, where the problem drops modes */
    wefft_setup_time setup;  /* Wefft's alone, as is the next */
    double workspace_arrays; /* in local arrays */

    /* Set by the race. */
    void *factor;
    double error;    /* of the forward result, relative */
    double *seconds; /* of each round trip, by the slowest rank */
    int turns;       /* that were timed */
    bool retired;    /* since the same peer is clearly faster in its other entry */
    double median, lower_quartile, upper_quartile, least, most;
} entry;

struct contender {
    bool alone;         /* rank 0 holds the whole array, while the other ranks sleep */
    bool is_peer;       /* another FFT library */
    bool is_fftw_layer; /* Wefft behind FFTW-MPI's calls */
    bool has_batches;   /* serves several fields */
    void (*create)(entry *self);
    void (*run)(entry *self, wefft_direction direction); /* may return before the GPU is done */
    void (*destroy)(entry *self);                        /* also after a failed create */
};

typedef struct {
    const char *name;
    bool by_default[2];     /* by platform */
    const contender *maker; /* NULL if its library was not found at build time */
} contender_row;

enum { CONTENDER_COUNT = 13 };

/* Wefft comes first. */
extern const contender_row contenders[CONTENDER_COUNT];

extern const contender wefft_contender, wefft_threads_contender, fftw_mpi_contender,
    fftw_natural_contender, layer_contender, layer_natural_contender, fftw_threads_contender,
    mkl_contender, mkl_cluster_contender, ducc0_contender, cufft_contender, copies_contender,
    three_copies_contender;

/* Collective. Starts FFTW, or saves its wisdom; `wisdom` may be NULL. */
wefft_status tend_fftw(const char *wisdom, bool start);

/* Limits the time in which FFTW measures each plan. */
void limit_fftw_planning(double seconds);

void set_remark(entry *self, entry_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

bool is_wefft(const entry *self);
bool has_real_input(const entry *self);
bool is_single_precision(const entry *self);
size_t bytes_per_element(const entry *self, wefft_side side);

/* Gives the box C-order strides, with rows of `row_length` elements. Returns its elements. */
int64_t lay_out_rows(wefft_box *box, int ndim, int64_t row_length);

/* Sets the boxes and bytes for whole arrays, with real rows padded when in place. */
void lay_out_whole_arrays(entry *self);

/* Sets the arrays, from the bytes. In place, both sides have the same bytes. */
void take_arrays(entry *self, memory_kind memory);

#endif
