/* The names of one precision, for the files that are compiled once with each value of IS_SINGLE. */
#ifndef WEFFT_FFTW_PRECISION_H
#define WEFFT_FFTW_PRECISION_H

#if IS_SINGLE
#define FFTW(name) fftwf_##name
#define FORTRAN_77(name) sfftw_##name##_
#define FFTW_NAME(name) "fftwf_" #name
#define FFTW_MPI_FILE "libfftw3f_mpi.so.3"
#define planner_threads single_planner_threads
#else
#define FFTW(name) fftw_##name
#define FORTRAN_77(name) dfftw_##name##_
#define FFTW_NAME(name) "fftw_" #name
#define FFTW_MPI_FILE "libfftw3_mpi.so.3"
#define planner_threads double_planner_threads
#endif

/* The program's last word to fftw_plan_with_nthreads. */
extern _Atomic int planner_threads;

#endif
