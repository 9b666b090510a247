/* MPI's windows, newest first: an order on which their ranks agree. */
#include "comm/rma_windows.h"

#include "comm/process.h"

#include <pthread.h>
#include <stdlib.h>

static wf_rma_window *windows;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

wf_rma_window *wf_rma_window_add(void) {
    wf_rma_window *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    pthread_mutex_lock(&lock);
    *made = (wf_rma_window){.handle = MPI_WIN_NULL, .next = windows};
    windows = made;
    pthread_mutex_unlock(&lock);
    return made;
}

static void release(wf_rma_window *window) {
    pthread_mutex_lock(&lock);
    wf_rma_window **link = &windows;
    while (*link != window)
        link = &(*link)->next;
    *link = window->next;
    pthread_mutex_unlock(&lock);
    if (window->is_locked)
        MPI_Win_unlock_all(window->handle);
    if (window->handle != MPI_WIN_NULL)
        MPI_Win_free(&window->handle);
    free(window);
}

void wf_rma_window_free(wf_rma_window *window) {
    if (window && wf_mpi_is_alive())
        release(window);
}

void wf_rma_windows_free_all(void) {
    for (wf_rma_window *each = windows, *next = NULL; each; each = next) {
        next = each->next;
        release(each);
    }
}
