/* The host's OpenMP regions. Opening and closing one costs three times what a barrier does, so the
 * sweeps of a run may share one. Its first thread then hands work to the others. */
#include "host/threads.h"

#include "core/idle.h"
#include "core/openmp_master.h"

#include <omp.h>

typedef struct {
    int threads;
    bool claims;
    wf_thread_work *work; /* NULL sends waiting threads home */
    const void *context;
} assignment;

/* Threads that wait for work. Its parts lie apart, as neighbouring cache lines are fetched in
 * pairs. */
typedef struct {
    _Alignas(128) _Atomic int64_t assignments;
    assignment latest;
    int size;
    _Alignas(128) _Atomic int64_t claimed;
    _Alignas(128) _Atomic int busy;
} crew;

/* Of its first thread, between assignments. */
static _Thread_local crew *idle_crew;

/* Clang starts its OpenMP runtime on entering this function, and that puts a file in /dev/shm which
 * a kill leaves behind. A plan without threads must therefore never come here. */
__attribute__((noinline)) static void open_region(void *argument) {
    const assignment *self = argument;
    _Atomic int64_t claimed = 0;
#pragma omp parallel num_threads(self->threads)
    self->work(self->context, (wf_sharer){omp_get_thread_num(), omp_get_num_threads(),
                                          .claimed = self->claims ? &claimed : NULL});
}

static void run_in_region(assignment task) {
    if (!wf_call_on_openmp_master(open_region, &task))
        task.work(task.context, (wf_sharer){.threads = 1});
}

static void take_part(crew *team, int thread) {
    const assignment *task = &team->latest;
    int threads = (int)wf_min(task->threads, team->size);
    if (thread < threads)
        task->work(task->context,
                   (wf_sharer){thread, threads, .claimed = task->claims ? &team->claimed : NULL});
}

static void assign(crew *team, assignment task) {
    team->latest = task;
    atomic_store_explicit(&team->claimed, 0, memory_order_relaxed);
    atomic_store_explicit(&team->busy, team->size - 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&team->assignments, 1, memory_order_release);
}

static void serve(crew *team, int thread) {
    for (int64_t done = 0;; done++) {
        for (int polls = 0; atomic_load_explicit(&team->assignments, memory_order_acquire) == done;)
            wf_spin(&polls);
        if (!team->latest.work)
            return;
        take_part(team, thread);
        atomic_fetch_sub_explicit(&team->busy, 1, memory_order_release);
    }
}

void wf_run_on_threads(int threads, bool claims, wf_thread_work *work, const void *context) {
    if (threads == 1) {
        work(context, (wf_sharer){.threads = 1});
        return;
    }
    assignment task = {threads, claims, work, context};
    crew *team = idle_crew;
    if (!team) {
        run_in_region(task);
        return;
    }
    idle_crew = NULL;
    assign(team, task);
    take_part(team, 0);
    for (int polls = 0; atomic_load_explicit(&team->busy, memory_order_acquire) > 0;)
        wf_spin(&polls);
    idle_crew = team;
}

typedef struct {
    crew *team;
    void (*lead)(void *argument);
    void *argument;
} leadership;

static void lead_or_serve(const void *context, wf_sharer sharer) {
    const leadership *self = context;
    if (sharer.thread > 0) {
        serve(self->team, sharer.thread);
        return;
    }
    crew *outer = idle_crew;
    self->team->size = sharer.threads;
    idle_crew = self->team;
    self->lead(self->argument);
    idle_crew = outer;
    assign(self->team, (assignment){0});
}

void wf_keep_threads(int threads, void (*lead)(void *argument), void *argument) {
    if (threads == 1) {
        lead(argument);
        return;
    }
    crew team = {0};
    run_in_region(
        (assignment){threads, false, lead_or_serve, &(leadership){&team, lead, argument}});
}
