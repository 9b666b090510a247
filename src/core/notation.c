/* This thread's notation. */
#include "core/notation.h"

#include "core/text.h"

#include <inttypes.h>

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

int wf_listed_entry(int place, int length) {
    return wf_writes_fortran() ? length - 1 - place : place;
}

wf_element_text wf_format_element(const char *array, int axis, int ndim) {
    wf_element_text element = {""};
    wf_append(element.text, sizeof element.text, wf_writes_fortran() ? "%s(%d)" : "%s[%d]", array,
              wf_axis_number(axis, ndim));
    return element;
}

void wf_append_ranges(char *text, size_t size, const int64_t *start, const int64_t *count,
                      int ndim) {
    for (int place = 0; place < ndim; place++) {
        int d = wf_listed_entry(place, ndim);
        if (wf_writes_fortran())
            wf_append(text, size, "%s%" PRId64 ":%" PRId64 "%s", place ? ", " : "(", start[d] + 1,
                      start[d] + count[d], place == ndim - 1 ? ")" : "");
        else
            wf_append(text, size, "%s[%" PRId64 ",%" PRId64 ")", place ? "x" : "", start[d],
                      start[d] + count[d]);
    }
}
