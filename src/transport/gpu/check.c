/* Waiting under a deadline, and remembering the outcome. */
#include "transport/gpu/check.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "comm/handshake.h"
#include "core/clock.h"

#include <stdlib.h>

/* A sound NCCL can take ten seconds to start on one node, and longer on many. */
static const double least_deadline = 30, deadline_per_rank = 0.02;

/* The ranks compare notes this often, so that one's failure spares the others the deadline. */
static const double polling_seconds = 0.05;

wefft_status wf_agree_on_check(const wf_team *team, wefft_status status) {
    return wf_agree(team->comm, status == WEFFT_FAILED ? WEFFT_UNSUPPORTED : status);
}

static wefft_status poll_briefly(wf_poll *poll, void *state, bool *is_done) {
    double end = wf_seconds() + polling_seconds;
    for (int polls = 0;; wf_idle(&polls)) {
        WF_TRY(poll(state, is_done));
        if (*is_done || wf_seconds() > end)
            return WEFFT_OK;
    }
}

wefft_status wf_await_all(const wf_team *team, wefft_status status, const char *work, wf_poll *poll,
                          void *state) {
    WF_TRY(wf_agree_on_check(team, status));
    double seconds = least_deadline + deadline_per_rank * team->size;
    double deadline = wf_seconds() + seconds;
    for (int are_done = false; !are_done;) {
        bool is_done = false;
        status = poll_briefly(poll, state, &is_done);
        if (status == WEFFT_OK && !is_done && wf_seconds() > deadline)
            status = wf_fail(WEFFT_UNSUPPORTED, "%s did not end within %.0f s", work, seconds);
        WF_TRY(wf_agree_on_check(team, status));
        are_done = is_done;
        WF_TRY(wf_allreduce(team->comm, &are_done, 1, MPI_INT, MPI_LAND));
    }
    return WEFFT_OK;
}

wefft_status wf_finding_keep(wf_finding *finding, wefft_status status) {
    if (status == WEFFT_OK || status == WEFFT_UNSUPPORTED) {
        *finding = (wf_finding){.is_known = true, .status = status};
        (void)snprintf(finding->message, sizeof finding->message, "%s", wefft_error_message());
    }
    return status;
}

wefft_status wf_finding_recall(const wf_finding *finding) {
    return finding->status == WEFFT_OK ? WEFFT_OK
                                       : wf_fail(finding->status, "%s", finding->message);
}

wefft_status wf_attach(const wf_team *team, wf_attachment_id id, size_t bytes,
                       void (*release)(void *value), void **value) {
    wf_attachment *attachment = wf_team_attachment(team, id);
    if (!attachment->value) {
        attachment->value = calloc(1, bytes);
        attachment->release = attachment->value ? release : NULL;
    }
    *value = attachment->value;
    return wf_agree(team->comm, *value ? WEFFT_OK : wf_out_of_memory("a transport's check"));
}
