/* What a dtFFT plan holds. */
#ifndef WD_PLAN_H
#define WD_PLAN_H

#include "geometry.h"

typedef enum { WD_C2C, WD_R2C, WD_R2R } wd_transform;

/* A route joins two layouts, and one Wefft plan serves both of its directions. The transposes have
 * the numbers of their forward dtfft_transpose_t. */
typedef enum {
    WD_X_Y = 1,
    WD_Y_Z,
    WD_X_Z,
    WD_X_BRICKS_PENCILS,
    WD_Z_PENCILS_BRICKS,
    WD_EXECUTE,
    WD_EXECUTE_IN_PLACE,
    WD_ROUTES
} wd_route_id;

/* What a request points at. */
typedef struct {
    bool is_pending;     /* started, and not yet ended by the program */
    dtfft_error_t error; /* of its run, once that is over */
} wd_request;

typedef struct {
    wefft_plan *plan; /* NULL until it is needed */
    bool is_plain;    /* the configured transports could not work */
    bool has_workspace;
    wd_request requests[2]; /* by direction */
} wd_route;

typedef struct {
    MPI_Comm comm;
    wd_settings settings;
    wd_geometry geometry;
    int32_t reported_dims[WD_AXES];
    wd_transform transform;
    dtfft_r2r_kind_t kinds[WD_AXES];
    dtfft_precision_t precision;
    dtfft_effort_t effort;
    dtfft_executor_t executor;

    wd_route routes[WD_ROUTES];
    void *workspace; /* of all routes, which never run at once */
    size_t workspace_bytes;
    struct {
        wefft_plan *plan; /* NULL: no run is in flight */
        wd_request *request;
    } started;
    wefft_plan *local; /* on this rank alone, for a GPU's memory; NULL until it is needed */
} wd_plan;

static inline wd_family wd_family_of(wd_route_id id) {
    return id == WD_X_BRICKS_PENCILS || id == WD_Z_PENCILS_BRICKS ? WD_RESHAPES : WD_TRANSPOSES;
}

/* Collective. Makes the route's Wefft plan if there is none yet, and for a run gives it memory. */
dtfft_error_t wd_prepare_route(wd_plan *plan, wd_route_id id, bool is_for_run);

/* Takes the run in flight, if any, to its end, and leaves its outcome in its request. */
void wd_finish_run(wd_plan *plan);

/* Collective. */
void wd_close_routes(wd_plan *plan);

/* Makes plan->local, if there is none yet. */
wefft_status wd_prepare_local(wd_plan *plan);

/* The code that is nearest to a status of Wefft's: `refusal`, unless memory ran out. No code names
 * the cause, so rank 0 of `comm` prints Wefft's message. */
dtfft_error_t wd_error_of(MPI_Comm comm, wefft_status status, dtfft_error_t refusal);

#endif
