/* Bit-exact copies between interleaved fields and lines of their own. */
#ifndef WF_HOST_SWEEP_INTERLEAVING_H
#define WF_HOST_SWEEP_INTERLEAVING_H

#include <stdint.h>

/* Rows, in which each point has neighbouring elements of two fields or more. Each row goes with a
 * line for each field, and those follow the lines of the row before. Pitches are in bytes. */
typedef struct {
    char *first_row, *first_line;
    int64_t row_pitch, point_pitch, line_pitch;
    int64_t rows, points, fields, element_bytes;
} wf_interleaved_rows;

void wf_separate_fields(const wf_interleaved_rows *rows);
void wf_interleave_fields(const wf_interleaved_rows *rows);

#endif
