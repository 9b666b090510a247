/* The C half of the Fortran module. c_interface.inc declares the same for Fortran. */
#ifndef WEFFT_FORTRAN_SHIM_H
#define WEFFT_FORTRAN_SHIM_H

#include <ISO_Fortran_binding.h>
#include <wefft.h>

/* A plan, and what its arrays are checked against. Axes are in C's order throughout the shim. */
typedef struct {
    wefft_plan *handle;
    int64_t batch;
    int ndim;
    wefft_type type[2];
    wefft_side operator_side;
    int fields[2]; /* that an operator takes and makes; zero without one */
    bool in_place;
} wefft_f_plan;

static inline bool wefft_f_mpi_is_alive(void) {
    int has_begun = 0, has_ended = 0;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    return has_begun && !has_ended;
}

/* ---- faults.c ---- */

/* Both note a fault in the arguments of the call under way, unless it has one already. */
wefft_status wefft_f_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
wefft_status wefft_f_refuse_text(const char *text);

/* These stand around a collective call of the library's, which then fails on all ranks with this
 * one's fault, if it has one, and writes Fortran's notation. The second returns `status`. */
wefft_notation wefft_f_begin_collective(void);
wefft_status wefft_f_end_call(wefft_notation earlier, wefft_status status);

/* Explains the call that just failed, and forgets its fault. The caller frees the text. */
char *wefft_f_message(void);
_Noreturn void wefft_f_stop(wefft_status status);

/* ---- files.c ---- */

/* `fields` may be NULL. */
wefft_status wefft_f_use_file(const wefft_f_plan *plan, bool saves, wefft_side side,
                              const CFI_cdesc_t *array, const char *path, const int *fields);

/* ---- grids.c ---- */

/* Turns each `grid` of the options from either order into the other. Returns the last one's value,
 * or NULL if there is none. */
const char *wefft_f_reverse_grids(char *options);

/* ---- queries.c ---- */

/* The caller frees these three texts. */
wefft_status wefft_f_report(const wefft_f_plan *plan, char **text);
char *wefft_f_options(const wefft_plan *plan);
char *wefft_f_printed(void (*print)(FILE *));

wefft_status wefft_f_wavenumbers(const wefft_plan *plan, int axis, double length, bool is_odd,
                                 double *wavenumbers);
wefft_status wefft_f_problem_output(const wefft_problem *problem, wefft_type *type, int64_t *shape);

/* ---- create.c ---- */

/* `halo` and `op` may be NULL, and so may `comm`, for a local plan. The options are changed. */
wefft_status wefft_f_create(const MPI_Fint *comm, const wefft_problem *problem,
                            const wefft_halo *halo, const wefft_operator *op, char *options,
                            wefft_f_plan *plan);
void wefft_f_destroy(wefft_f_plan *plan);

/* ---- arrays.c ---- */

/* An array's first element, or the value of the type(address) that stands for one. */
void *wefft_f_address(const CFI_cdesc_t *array);

/* The address to give the library: NULL if the box is empty, or the array is refused. An array may
 * be NULL. A factor's *type is -1 if the caller has not stated it, and is valid on return. Its
 * strides are the box's, or its own if it has an axis of one element to repeat. */
void *wefft_f_data(const wefft_f_plan *plan, wefft_side side, const CFI_cdesc_t *array,
                   const char *role);
void *wefft_f_fields(const wefft_f_plan *plan, wefft_side side, int64_t fields,
                     const CFI_cdesc_t *array, const char *role);
void *wefft_f_factor(const wefft_f_plan *plan, wefft_side side, const CFI_cdesc_t *array, int *type,
                     int64_t *strides);

/* Points a Fortran pointer at `tile` or, if that is NULL, at the box of `side` in `memory`. Fortran
 * needs a name for each type. */
typedef wefft_status wefft_f_pointing(CFI_cdesc_t *pointer, const wefft_f_plan *plan,
                                      wefft_side side, void *memory, const wefft_tile *tile);
wefft_f_pointing wefft_f_point_f64, wefft_f_point_f32, wefft_f_point_c128, wefft_f_point_c64;

/* A negative `bytes` stands for the size of the arrays. */
wefft_status wefft_f_copy(const wefft_f_plan *plan, const CFI_cdesc_t *to, const CFI_cdesc_t *from,
                          int64_t bytes);

/* ---- runs.c ---- */

/* Without `to`, the plan has to be in place. */
wefft_status wefft_f_run(const wefft_f_plan *plan, wefft_direction direction, bool waits,
                         const CFI_cdesc_t *from, const CFI_cdesc_t *to);

/* With `done` it tests, and without it waits. */
wefft_status wefft_f_end(const wefft_f_plan *plan, bool *done);

/* `side` is that of `from` and `to`. */
wefft_status wefft_f_multiply(const wefft_f_plan *plan, wefft_side side, const CFI_cdesc_t *from,
                              const CFI_cdesc_t *factor, int factor_type, const CFI_cdesc_t *to);
wefft_status wefft_f_convolve_with(const wefft_f_plan *plan, const CFI_cdesc_t *from, int axis,
                                   wefft_callback *callback, void *context, const CFI_cdesc_t *to);

wefft_status wefft_f_apply(const wefft_f_plan *plan, const CFI_cdesc_t *from, const CFI_cdesc_t *to,
                           void *context);

#endif
