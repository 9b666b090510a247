/* The FFTW that the program has loaded, whose names the layer hides. */
#ifndef WEFFT_FFTW_REAL_FFTW_H
#define WEFFT_FFTW_REAL_FFTW_H

/* The function, or NULL. */
void *find_in_fftw(const char *name);

/* The same for a function that must exist, remembered in *cache. Without it the job ends. */
void *require_of_fftw(const char *name, void *_Atomic *cache);

/* A function of FFTW's MPI library, or NULL. A linker drops that library once the layer has all its
 * names, so it is also sought as `file`, beside the library that has `serial_name`. */
void *find_in_fftw_mpi(const char *name, const char *file, const char *serial_name);

#endif
