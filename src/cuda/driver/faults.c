/* The list of watchers. */
#include "cuda/driver/faults.h"

#include "core/fork_locks.h"

#include <pthread.h>

static wf_watcher *watchers;
WF_FORK_SAFE_MUTEX(lock);

void wf_watcher_add(wf_watcher *watcher) {
    pthread_mutex_lock(&lock);
    watcher->next = watchers;
    watchers = watcher;
    pthread_mutex_unlock(&lock);
}

void wf_watcher_remove(wf_watcher *watcher) {
    pthread_mutex_lock(&lock);
    wf_watcher **link = &watchers;
    while (*link && *link != watcher)
        link = &(*link)->next;
    if (*link)
        *link = watcher->next;
    pthread_mutex_unlock(&lock);
}

/* A call that was merely refused leaves the context alive. After a fault, every call fails. */
static bool has_ended(const wf_device *device) {
    CUresult result = wf_cuda.cuEventQuery(device->last_work);
    bool is_captured =
        result == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED || result == CUDA_ERROR_CAPTURED_EVENT;
    return result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY && !is_captured &&
           !wf_is_forked_from_cuda();
}

void wf_look_for_faults(void) {
    char message[WF_MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s", wefft_error_message());
    pthread_mutex_lock(&lock);
    for (const wf_watcher *each = watchers; each; each = each->next)
        if (has_ended(each->device))
            each->announce(each->state);
    pthread_mutex_unlock(&lock);
    wf_set_message("%s", message);
}

wefft_status wf_notice_fault(wefft_status status) {
    if (status == WEFFT_FAILED)
        wf_look_for_faults();
    return status;
}

/* Only the thread that is in a call on the device's plan changes that device's watchers. */
static const wf_watcher *next_watcher(const wf_device *device, const wf_watcher *last) {
    pthread_mutex_lock(&lock);
    const wf_watcher *next = last ? last->next : watchers;
    while (next && next->device != device)
        next = next->next;
    pthread_mutex_unlock(&lock);
    return next;
}

wefft_status wf_hear_of_faults(const wf_device *device) {
    for (const wf_watcher *each = NULL; (each = next_watcher(device, each));)
        WF_TRY(each->hear(each->state));
    return WEFFT_OK;
}

static void await_watchers(const wf_device *device) {
    for (const wf_watcher *each = NULL; (each = next_watcher(device, each));)
        if (each->await)
            each->await(each->state);
}

wefft_status wf_watched_synchronize(wf_device *device) {
    await_watchers(device);
    WF_TRY(wf_notice_fault(WF_DRIVER(cuStreamSynchronize, device->stream)));
    return wf_hear_of_faults(device);
}

void wf_watched_drain(wf_device *device) {
    await_watchers(device);
    wf_device_drain(device);
    if (has_ended(device))
        wf_look_for_faults();
}
