/* The arguments of an FFTW-MPI planner, and who holds what under them. */
#ifndef WEFFT_FFTW_REQUEST_H
#define WEFFT_FFTW_REQUEST_H

#include <wefft.h>

/* The values that programs have from FFTW's headers. */
enum { FFTW_FORWARD = -1, FFTW_BACKWARD = 1 };
enum {
    FFTW_MPI_SCRAMBLED_IN = 1 << 27,
    FFTW_MPI_SCRAMBLED_OUT = 1 << 28,
    FFTW_MPI_TRANSPOSED_IN = 1 << 29,
    FFTW_MPI_TRANSPOSED_OUT = 1 << 30
};
enum { FFTW_R2HC, FFTW_HC2R, FFTW_DHT, FFTW_REDFT00, FFTW_RODFT11 = 10 };

typedef enum { DFT, R2C, C2R, R2R, TRANSPOSE } planner_family;

/* Its sides are those of the run: WEFFT_IN is the source, whatever the sign. */
typedef struct {
    planner_family family;
    int ndim;
    const ptrdiff_t *shape;
    ptrdiff_t fields;
    ptrdiff_t block[2]; /* 0: the default */
    void *in, *out;
    MPI_Comm comm;
    int sign;
    const int *kinds;
    unsigned flags;
    bool is_single;
    int threads;
} request;

/* How one side's array lies on the ranks. */
typedef struct {
    int cut_axis;
    bool swaps_axes; /* axis 1 is the outermost in memory */
    int64_t block;
} slab_layout;

typedef struct {
    int64_t start, count;
} range;

/* A rank's part of an axis. A block of 0 is the default one, and an empty part starts at 0. */
range block_of_rank(int64_t length, int64_t block, MPI_Comm comm);

/* Serves all size queries. It fills in the ranges of axes 0 and 1, or of a line's input and output,
 * and returns the elements that an array needs. */
ptrdiff_t local_size(int ndim, const ptrdiff_t *shape, ptrdiff_t fields, const ptrdiff_t block[2],
                     MPI_Comm comm, range held[2]);

bool fftw_would_refuse(const request *wanted);

/* These take a request that FFTW would not refuse. */
int64_t axis_length(const request *wanted, wefft_side side, int axis);
slab_layout layout_of(const request *wanted, wefft_side side);
size_t scalar_bytes(const request *wanted);
size_t source_bytes(const request *wanted);

/* As in "fftw_mpi dft_r2c 64x64x64, howmany 3, transposed out". */
void describe_request(const request *wanted, FILE *file);

#endif
