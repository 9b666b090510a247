/* Axes and indices in messages and reports, as wefft_set_notation has asked for them. */
#ifndef WF_CORE_NOTATION_H
#define WF_CORE_NOTATION_H

#include <wefft.h>

bool wf_writes_fortran(void);

/* The number by which the reader knows an axis. */
int wf_axis_number(int axis, int ndim);

/* Which of a list's entries, one for each axis or direction, is written at this place. */
int wf_listed_entry(int place, int length);

typedef struct {
    char text[32];
} wf_element_text;

/* An axis's element of one of the problem's arrays, as "shape[0]" or "shape(3)". */
wf_element_text wf_format_element(const char *array, int axis, int ndim);

/* Appends a box's indices, as "[0,4)x[2,6)" or "(3:6, 1:4)". */
void wf_append_ranges(char *text, size_t size, const int64_t *start, const int64_t *count,
                      int ndim);

#endif
