/* A kernel's fault ends its context, and with it the work that other ranks' streams wait for. A
 * transport whose streams wait for peers therefore has a watcher, through which it tells them of a
 * fault here, and hears of theirs. */
#ifndef WF_CUDA_DRIVER_FAULTS_H
#define WF_CUDA_DRIVER_FAULTS_H

#include "cuda/driver/device.h"

typedef struct wf_watcher wf_watcher;

struct wf_watcher {
    wf_device *device;
    void *state;
    /* The device's context has ended: releases the peers. It may be called more than once. */
    void (*announce)(void *state);
    /* Fails if a peer has announced a fault. */
    wefft_status (*hear)(void *state);
    /* Where a peer cannot release this rank's streams: waits for the transport's work, and cancels
     * it on hearing of a fault. May be NULL. */
    void (*await)(void *state);
    wf_watcher *next;
};

/* The watcher stays where it is in between. The second call is valid on one that was not added. */
void wf_watcher_add(wf_watcher *watcher);
void wf_watcher_remove(wf_watcher *watcher);

/* Announces the end of each of the process's contexts that has ended. It keeps the error message.
 */
void wf_look_for_faults(void);

/* Returns `status`, after a look for faults if that is WEFFT_FAILED. */
wefft_status wf_notice_fault(wefft_status status);

/* Fails if a peer of the device's plan has announced a fault. */
wefft_status wf_hear_of_faults(const wf_device *device);

/* As cuStreamSynchronize and wf_device_drain, but a peer's fault ends the wait. */
wefft_status wf_watched_synchronize(wf_device *device);
void wf_watched_drain(wf_device *device);

#endif
