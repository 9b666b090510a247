/* The one workspace of all plans on the same ranks. It grows and shrinks with the largest. */
#ifndef WEFFT_FFTW_POOL_H
#define WEFFT_FFTW_POOL_H

#include <wefft.h>

typedef struct pool pool;

/* An FFTW plan's access to the pool of its ranks. */
typedef struct {
    pool *shared;
    MPI_Comm turns; /* the plan's own communicator; MPI_COMM_NULL if only one thread calls MPI */
} pool_user;

/* The pool is NULL if there is no memory for it. */
pool_user pool_join(MPI_Comm comm);

/* Collective, and needed if several threads may call MPI. */
void pool_allow_threads(pool_user *user, MPI_Comm comm);

/* It waits for no other rank. */
void pool_leave(pool_user *user);

/* Collective. A user makes and runs Wefft's plans only during its turn. So threads may run
 * plans at once, as FFTW allows, and all ranks still see those runs in one order. */
void pool_begin_turn(const pool_user *user);
void pool_end_turn(const pool_user *user);

typedef struct {
    int threads;
    bool saves_memory; /* if not, it still does where the usual workspace does not fit */
} plan_settings;

/* Collective. Makes a plan on the pool's workspace, or shares an equal one. The problem has its
 * boxes, and no options. */
wefft_status pool_create_plan(const pool_user *user, MPI_Comm comm, const wefft_problem *problem,
                              plan_settings settings, wefft_plan **plan);

/* Local, outside a turn, and takes NULL. Garbage collectors destroy FFTW's plans at different
 * moments on different ranks, and FFTW lets them. So only the workspace's spare pages go at once.
 * The rest goes when the ranks next make a plan, if all have dropped this one by then. */
void pool_drop_plan(const pool_user *user, const wefft_plan *plan);

/* MPI_Finalize has destroyed the pool's plans, dropped or not. */
bool pool_is_closed(const pool_user *user);

#endif
