/* A random FFTW-MPI program: one plan, its arrays, and the serial FFTW's answer. */
#ifndef TESTS_FFTW_PROGRAM_H
#define TESTS_FFTW_PROGRAM_H

#include <fftw3-mpi.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_AXES = 12 };

typedef enum { DFT, R2C, C2R, R2R, TRANSPOSE } family;

/* Which of the calls that can state the problem are used. */
typedef enum { ADVANCED, ANY_AXES, FIXED_AXES } call_form;

typedef struct {
    ptrdiff_t start, count;
} range;

/* Arrays of two entries are for the input and the output. */
typedef struct {
    uint64_t seed;
    MPI_Comm comm;
    family family;
    call_form form;
    int ndim, sign;
    ptrdiff_t shape[MOST_AXES], fields, block[2];
    fftw_r2r_kind kinds[MOST_AXES];
    unsigned flags;
    bool is_single, in_place, has_new_arrays;

    range held[2]; /* of the cut axes */
    size_t bytes;  /* of each array */
    void *arrays[2];
    void *plan;
} program;

program draw_program(uint64_t seed, MPI_Comm comm);

/* The length of an axis as a side holds it, in its elements and without padding. */
ptrdiff_t held_length(const program *self, int side, int axis);
int cut_axis(const program *self, int side);
int scalars_per_element(const program *self, int side);

/* FFTW's calls in one precision. */
typedef struct {
    void (*ask_sizes)(program *self);
    void (*plan)(program *self);
    void (*run)(const program *self, void *in, void *out);
    void (*destroy)(program *self);
} calls;

extern const calls fftw_calls, fftwf_calls;

/* Runs the plan on fresh values. Returns what is wrong on this rank, or NULL. */
const char *check_run(const program *self);

#endif
