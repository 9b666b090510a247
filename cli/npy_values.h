/* NumPy's numeric types, and their conversion to Wefft's. */
#ifndef WEFFT_CLI_NPY_VALUES_H
#define WEFFT_CLI_NPY_VALUES_H

#include <wefft.h>

typedef struct {
    int bytes;    /* of both parts, if complex */
    char family;  /* 'f', 'c', 'i', 'u' or 'b', as in NumPy */
    bool swapped; /* not in this machine's byte order */
} npy_element;

/* Looks up a type without its byte order, such as "f8", "d" or "float64". Returns false if it is no
 * number's. */
bool npy_find_element(const char *spelling, npy_element *element);

npy_element npy_element_of(wefft_type type);

/* The bytes of the element, or of one part if it is complex. */
int npy_scalar_bytes(npy_element element);

/* The real or complex type in which scipy.fft would compute, but double for long double. */
wefft_type npy_working_type(npy_element element, bool as_complex);

/* Whether the element is a float, real or complex, with a wider range than the type's. */
bool npy_narrows(npy_element element, wefft_type type);

/* The largest magnitude among the finite parts of `count` such elements. */
long double npy_largest(npy_element element, const void *values, size_t count);

/* Whether `count` elements of one of Wefft's own types hold neither inf nor NaN. */
bool npy_are_finite(npy_element element, const void *values, size_t count);

/* Converts `count` elements. A complex element needs a complex type. */
void npy_convert(npy_element element, const void *from, wefft_type type, void *to, size_t count);

#endif
