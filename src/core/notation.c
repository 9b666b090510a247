/* This thread's notation. */
#include "core/notation.h"

static _Thread_local wefft_notation current;

wefft_notation wefft_set_notation(wefft_notation notation) {
    wefft_notation earlier = current;
    current = notation;
    return earlier;
}

bool wf_writes_fortran(void) {
    return current == WEFFT_FORTRAN_NOTATION;
}

int wf_axis_number(int axis, int ndim) {
    return wf_writes_fortran() ? (int)((int64_t)ndim - axis) : axis;
}
