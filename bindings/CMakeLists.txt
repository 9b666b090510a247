# The front ends. Each converts arguments, and reaches Wefft through wefft.h alone.
add_subdirectory(fortran)
add_subdirectory(dtfft)
add_subdirectory(python)
add_subdirectory(fftw)
