/* The pending runs. The lock guards the list and the claims, and is never held during work. */
#include "runner/progress.h"

#include "comm/agree.h"
#include "comm/rma_windows.h"
#include "core/clock.h"
#include "core/fork_locks.h"
#include "core/text.h"

#include <pthread.h>

static wf_pending_run *pending_runs;
WF_FORK_SAFE_MUTEX(lock);
static pthread_cond_t claim_ended = PTHREAD_COND_INITIALIZER;

static wf_pending_run **link_to(const wf_pending_run *pending) {
    wf_pending_run **link = &pending_runs;
    while (*link != pending)
        link = &(*link)->next;
    return link;
}

static void advance(wf_pending_run *pending) {
    wf_runner *runner = pending->runner;
    runner->setup.platform->enter(runner->setup.context);
    bool is_over = wf_run_advance(runner);
    runner->setup.platform->leave(runner->setup.context);
    pending->is_over = is_over;
}

static bool keeps_start_order(const wf_runner *runner) {
    const wf_transport *messages = runner->transports.of_sort[WF_MESSAGES];
    return messages && messages->keeps_start_order;
}

/* Whether the runner has to wait for a run that is listed before `end`. */
static bool is_held_back(const wf_runner *runner, const wf_pending_run *end) {
    for (const wf_pending_run *each = pending_runs; keeps_start_order(runner) && each != end;
         each = each->next)
        if (!each->is_over && keeps_start_order(each->runner))
            return true;
    return false;
}

static bool must_wait_for_pending_runs(const wf_runner *runner) {
    pthread_mutex_lock(&lock);
    bool is_held = is_held_back(runner, NULL);
    pthread_mutex_unlock(&lock);
    return is_held;
}

static bool are_all_over(void) {
    pthread_mutex_lock(&lock);
    const wf_pending_run *each = pending_runs;
    while (each && each->is_over)
        each = each->next;
    pthread_mutex_unlock(&lock);
    return !each;
}

void wf_progress_advance(void) {
    pthread_mutex_lock(&lock);
    for (wf_pending_run *each = pending_runs; each; each = each->next) {
        if (each->is_claimed || each->is_over || is_held_back(each->runner, each))
            continue;
        each->is_claimed = true;
        pthread_mutex_unlock(&lock);
        advance(each);
        pthread_mutex_lock(&lock);
        each->is_claimed = false;
        pthread_cond_broadcast(&claim_ended);
    }
    pthread_mutex_unlock(&lock);
}

void wf_progress_begin(wf_pending_run *pending, wf_runner *runner, wf_accesses arrays) {
    *pending = (wf_pending_run){.runner = runner, .arrays = arrays};
    if (runner->setup.team->size == 1)
        advance(pending);
    pthread_mutex_lock(&lock);
    *link_to(NULL) = pending;
    pthread_mutex_unlock(&lock);
    if (!wf_team_is_local(runner->setup.team))
        wf_progress_advance();
}

static bool begins_in(wf_span array, wf_span other) {
    uintptr_t offset = (uintptr_t)array.address - (uintptr_t)other.address;
    return array.bytes > 0 && offset < other.bytes && (offset == 0 || !other.has_gaps);
}

static bool share_an_element(wf_span a, wf_span b) {
    return begins_in(a, b) || begins_in(b, a);
}

static bool would_race(const wf_accesses *a, const wf_accesses *b) {
    return share_an_element(a->read, b->written) || share_an_element(a->written, b->read) ||
           share_an_element(a->written, b->written);
}

static bool has_rival(const wf_accesses *arrays, bool counts_finished) {
    pthread_mutex_lock(&lock);
    const wf_pending_run *each = pending_runs;
    while (each && !((counts_finished || !each->is_over) && would_race(arrays, &each->arrays)))
        each = each->next;
    pthread_mutex_unlock(&lock);
    return each;
}

/* A run that is over counts until it is ended, so that the answer does not depend on timing. */
bool wf_progress_race_with(const wf_accesses *arrays) {
    return has_rival(arrays, true);
}

void wf_progress_vacate(wf_span memory) {
    const wf_accesses release = {.written = memory};
    for (int polls = 0; has_rival(&release, false) && wf_mpi_is_alive(); wf_idle(&polls))
        wf_progress_advance();
}

/* The run is not listed among the pending runs, so other threads leave its work to this one. */
wefft_status wf_run_to_end(wf_runner *runner, wf_run_request request) {
    request.may_wait = are_all_over();
    wf_run_begin(runner, &request);
    for (int polls = 0; must_wait_for_pending_runs(runner) || !wf_run_advance(runner);
         wf_idle(&polls))
        wf_progress_advance();
    return wf_run_status(runner);
}

static void help_others(void) {
    wf_progress_advance();
    wf_comms_advance_leaving();
}

wefft_status wf_progress_meet(MPI_Comm comm) {
    MPI_Request request = MPI_REQUEST_NULL;
    WF_TRY(wf_mpi_status(MPI_Ibarrier(comm, &request), "MPI_Ibarrier"));
    for (int polls = 0;; wf_idle(&polls)) {
        int have_met = 0;
        WF_TRY(wf_mpi_status(MPI_Test(&request, &have_met, MPI_STATUS_IGNORE), "MPI_Test"));
        if (have_met)
            return WEFFT_OK;
        help_others();
    }
}

static bool is_in_the_way(const wf_team *team) {
    pthread_mutex_lock(&lock);
    const wf_pending_run *each = pending_runs;
    while (each && (each->is_over || !(keeps_start_order(each->runner) ||
                                       team->shared == each->runner->setup.team->shared)))
        each = each->next;
    pthread_mutex_unlock(&lock);
    return each;
}

void wf_progress_make_way(const wf_team *team) {
    if (wf_team_is_local(team) || !wf_mpi_is_alive())
        return;
    for (int polls = 0; is_in_the_way(team); wf_idle(&polls))
        wf_progress_advance();
}

wefft_status wf_progress_open_call(const wf_team *team, int call, wefft_status status) {
    wf_handshake handshake;
    wf_call_begin(team, &handshake, call, status, 0);
    for (int polls = 0; !wf_handshake_test(&handshake); wf_idle(&polls))
        help_others();
    WF_TRY(wf_call_result(team, &handshake));
    wf_progress_make_way(team);
    return WEFFT_OK;
}

/* Another run may fail meanwhile, and so change this thread's message. */
void wf_progress_post_call(const wf_team *team, int call, wefft_status status) {
    char message[WF_MESSAGE_SIZE] = "";
    wf_append(message, sizeof message, "%s", wefft_error_message());
    for (int polls = 0; !wf_call_post(team, call, status); wf_idle(&polls)) {
        help_others();
        wf_set_message("%s", message);
    }
}

/* The other ranks may go on for hours on communicators that this one lacks, so it soon sleeps. */
static int leave_all(MPI_Comm comm, int key, void *attribute, void *extra) {
    static const double busy_seconds = 0.02;
    static const struct timespec nap = {.tv_nsec = 500000};
    (void)comm, (void)key, (void)attribute, (void)extra;
    if (wf_mpi_is_inherited())
        return MPI_SUCCESS;
    wf_comms_leave_all();
    for (int polls = 0; !are_all_over(); wf_idle(&polls))
        help_others();
    double start = wf_seconds();
    for (int polls = 0; !wf_comms_advance_leaving(); wf_idle(&polls))
        if (wf_seconds() - start > busy_seconds)
            nanosleep(&nap, NULL);
    wf_rma_windows_free_all();
    wf_mpi_note_end();
    return MPI_SUCCESS;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. */
static void set_finalize_hook(void) {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave_all, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
}

void wf_progress_watch_finalize(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_finalize_hook);
}

wefft_status wf_progress_end(wf_pending_run *pending) {
    pthread_mutex_lock(&lock);
    while (pending->is_claimed && !wf_mpi_is_inherited())
        pthread_cond_wait(&claim_ended, &lock);
    *link_to(pending) = pending->next;
    pthread_mutex_unlock(&lock);
    const wf_runner *runner = pending->runner;
    pending->runner = NULL;
    return wf_run_status(runner);
}
