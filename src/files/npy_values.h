/* NumPy's numeric types, and their conversion to Wefft's. */
#ifndef WF_FILES_NPY_VALUES_H
#define WF_FILES_NPY_VALUES_H

#include <wefft.h>

typedef struct {
    int bytes;    /* of both parts, if complex */
    char family;  /* 'f', 'c', 'i', 'u' or 'b', as in NumPy */
    bool swapped; /* not in this machine's byte order */
} wf_npy_element;

/* Looks up a type without its byte order, such as "f8", "d" or "float64". Returns false if it is no
 * number's. */
bool wf_npy_find_element(const char *spelling, wf_npy_element *element);

wf_npy_element wf_npy_element_of(wefft_type type);

/* In either byte order. */
bool wf_npy_is_type(wf_npy_element element, wefft_type type);

/* The type in which scipy.fft would compute, but double for long double. */
wefft_type wf_npy_nearest_type(wf_npy_element element);

typedef struct {
    char text[24];
} wf_npy_name;

/* As "float64". */
wf_npy_name wf_npy_name_of(wf_npy_element element);

/* Whether the element is a float, real or complex, with a wider range than the type's. */
bool wf_npy_narrows(wf_npy_element element, wefft_type type);

/* The largest magnitude among the finite parts of `count` such elements. */
long double wf_npy_largest(wf_npy_element element, const void *values, size_t count);

/* Converts `count` elements. A complex element needs a complex type. */
void wf_npy_convert(wf_npy_element element, const void *from, wefft_type type, void *to,
                    size_t count);

#endif
