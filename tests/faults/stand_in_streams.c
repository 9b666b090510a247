/* The stand-in for the CUDA driver's streams. Copies, values and the kernel that checks ipc are
 * done at once, and other kernels do nothing. The GPU is busy for as long as any stream waits for a
 * value or for NCCL. Events read a clock that only copies and stores move. */
#include "../mpi/harness.h"
#include "stand_in_driver.h"
#include "stand_in_nccl.h"
#include "stand_ins.h"
#include "system_calls.h"

#include "cuda/kernels/arguments.h"

#include <cuda.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

WRAP(clock_gettime);

static const double bus_rate = 20e9, slow_peer_rate = 1e9;

/* Work that is enqueued behind a fault is accepted, until the host has looked at the GPU. */
static enum { SOUND, FAULTED, FAULT_IS_KNOWN } health;
static double gpu_seconds;
static _Atomic time_t skipped_seconds;

static struct {
    const _Atomic uint32_t *address;
    uint32_t value;
} waits[64];
static int wait_count;

void reset_stand_in_streams(void) {
    health = SOUND;
    wait_count = 0;
}

bool has_faulted(void) {
    return health != SOUND;
}

void skip_a_second(void) {
    skipped_seconds++;
}

int wrapped_clock_gettime(clockid_t clock, struct timespec *now) {
    int result = real_clock_gettime(clock, now);
    now->tv_sec += skipped_seconds;
    return result;
}

static int accept_work(void) {
    return health == FAULT_IS_KNOWN ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

/* ---- Waiting ---- */

static bool awaits_values(void) {
    while (wait_count > 0 &&
           (int32_t)(*waits[wait_count - 1].address - waits[wait_count - 1].value) >= 0)
        wait_count--;
    return wait_count > 0;
}

static int query(void) {
    if (has_faulted()) {
        health = FAULT_IS_KNOWN;
        return accept_work();
    }
    if (!awaits_values() && !nccl_is_busy())
        return CUDA_SUCCESS;
    skip_a_second();
    return CUDA_ERROR_NOT_READY;
}

static int synchronize(void) {
    while (query() == CUDA_ERROR_NOT_READY)
        sched_yield();
    return accept_work();
}

static int wait_for_event(void) {
    stand_in_driver.waits_for_events++;
    return synchronize();
}

static int get_capture(const void *stream, CUstreamCaptureStatus *capture) {
    bool is_captured = stream && stream == stand_in_driver.captured_stream;
    *capture = is_captured ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return accept_work();
}

/* ---- Work ---- */

static int write_value(void *stream, _Atomic uint32_t *address, uint32_t value) {
    (void)stream;
    if (stand_in_driver.refuses_values)
        return CUDA_ERROR_NOT_SUPPORTED;
    if (!has_faulted() && !stand_in_driver.loses_values)
        *address = value;
    return accept_work();
}

static int wait_for_value(void *stream, const _Atomic uint32_t *address, uint32_t value) {
    (void)stream;
    if (stand_in_driver.refuses_values)
        return CUDA_ERROR_NOT_SUPPORTED;
    if (has_faulted())
        return accept_work();
    if (wait_count == LENGTH(waits))
        abort();
    waits[wait_count].address = address;
    waits[wait_count++].value = value;
    awaits_values();
    return CUDA_SUCCESS;
}

static int copy(void *to, const void *from, size_t bytes) {
    if (!has_faulted())
        memmove(reach(to), reach(from), bytes);
    gpu_seconds += (double)bytes / bus_rate;
    return accept_work();
}

static char store_kernel, other_kernel;

static int get_function(char **function, const bool *is_store) {
    *function = *is_store ? &store_kernel : &other_kernel;
    return CUDA_SUCCESS;
}

static void store(void *to, const void *from, size_t bytes) {
    stand_in_driver.stores++;
    if (is_peer_memory(to) && stand_in_driver.has_slow_peers)
        gpu_seconds += (double)bytes / slow_peer_rate;
    if (!is_peer_memory(to) || !stand_in_driver.drops_peer_stores)
        copy(to, from, bytes);
}

static int launch(const char *function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                  unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                  void *stream, const wf_store_arguments *const *arguments) {
    (void)shared_bytes, (void)stream;
    if (stand_in_driver.launches_to_fault > 0 && --stand_in_driver.launches_to_fault == 0)
        health = FAULTED;
    if (function == &store_kernel)
        store(arguments[0]->to, arguments[0]->from,
              (size_t)16 * blocks * blocks_y * blocks_z * threads * threads_y * threads_z);
    return accept_work();
}

/* ---- Events ---- */

static int create_event(void **event) {
    return take_memory(event, sizeof gpu_seconds);
}

static int record_event(double *event) {
    *event = gpu_seconds;
    return accept_work();
}

static int time_events(float *milliseconds, const double *earlier, const double *later) {
    *milliseconds = (float)(1e3 * (*later - *earlier));
    return accept_work();
}

const stand_in stream_stand_ins[] = {STAND_IN(cuStreamCreate, take_handle),
                                     STAND_IN(cuStreamCreateWithPriority, take_handle),
                                     STAND_IN(cuStreamDestroy, give_back),
                                     STAND_IN(cuStreamIsCapturing, get_capture),
                                     STAND_IN(cuStreamSynchronize, synchronize),
                                     STAND_IN(cuCtxSynchronize, synchronize),
                                     STAND_IN(cuStreamWaitEvent, accept_work),
                                     STAND_IN(cuStreamWaitValue32, wait_for_value),
                                     STAND_IN(cuStreamWriteValue32, write_value),
                                     STAND_IN(cuMemcpyAsync, copy),
                                     STAND_IN(cuModuleGetFunction, get_function),
                                     STAND_IN(cuLaunchKernel, launch),
                                     STAND_IN(cuEventCreate, create_event),
                                     STAND_IN(cuEventDestroy, give_back),
                                     STAND_IN(cuEventRecord, record_event),
                                     STAND_IN(cuEventQuery, query),
                                     STAND_IN(cuEventSynchronize, wait_for_event),
                                     STAND_IN(cuEventElapsedTime, time_events),
                                     {0}};
