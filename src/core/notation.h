/* Axes and indices in messages and reports, as wefft_set_notation has asked for them. */
#ifndef WF_CORE_NOTATION_H
#define WF_CORE_NOTATION_H

#include <wefft.h>

bool wf_writes_fortran(void);

/* The number by which the reader knows an axis. */
int wf_axis_number(int axis, int ndim);

#endif
