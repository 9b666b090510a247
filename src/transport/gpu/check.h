/* What the checks of the GPU's transports share: a deadline, and a memory of what they found. */
#ifndef WF_TRANSPORT_GPU_CHECK_H
#define WF_TRANSPORT_GPU_CHECK_H

#include "comm/team.h"
#include "core/error.h"

/* Sets *is_done, and never waits. */
typedef wefft_status wf_poll(void *state, bool *is_done);

/* Collective, with an agreed status. `status` says how this rank began the work. It polls until all
 * ranks are done, one has failed, or a deadline has passed. Failures are as of wf_agree_on_check.
 */
wefft_status wf_await_all(const wf_team *team, wefft_status status, const char *work, wf_poll *poll,
                          void *state);

/* As wf_agree, but a library's failure becomes WEFFT_UNSUPPORTED: it is a reason to take another
 * transport. A lack of memory stays what it is. */
wefft_status wf_agree_on_check(const wf_team *team, wefft_status status);

/* Begins zeroed. */
typedef struct {
    bool is_known;
    wefft_status status;
    char message[WF_MESSAGE_SIZE];
} wf_finding;

/* Keeps WEFFT_OK or WEFFT_UNSUPPORTED with its message; other failures may pass. Returns `status`.
 */
wefft_status wf_finding_keep(wf_finding *finding, wefft_status status);

/* WEFFT_OK for one that is not known. */
wefft_status wf_finding_recall(const wf_finding *finding);

/* Collective, with an agreed status. The team's attachment, which begins as zeroed memory.
 * `release` is as in wf_attachment. */
wefft_status wf_attach(const wf_team *team, wf_attachment_id id, size_t bytes,
                       void (*release)(void *value), void **value);

#endif
