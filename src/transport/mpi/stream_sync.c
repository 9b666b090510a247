/* Stream synchronisation, by the platform's events. */
#include "transport/mpi/stream_sync.h"

#include "core/error.h"

wefft_status wf_stream_sync_expect(wf_stream_sync *stream_sync) {
    stream_sync->is_open = false;
    stream_sync->begun = stream_sync->complete = 0;
    return stream_sync->setup->platform->record_event(stream_sync->setup->context,
                                                      &stream_sync->expected);
}

wefft_status wf_stream_sync_stored(wf_stream_sync *stream_sync) {
    wf_event *event = &stream_sync->stored[stream_sync->begun++ % WF_MOST_SEND_SLOTS];
    return stream_sync->setup->platform->record_event(stream_sync->setup->context, event);
}

wefft_status wf_stream_sync_poll(wf_stream_sync *stream_sync) {
    const wf_platform *platform = stream_sync->setup->platform;
    if (!stream_sync->is_open)
        WF_TRY(platform->test_event(&stream_sync->expected, &stream_sync->is_open));
    for (bool is_passed = stream_sync->is_open;
         is_passed && stream_sync->complete < stream_sync->begun;) {
        wefft_status status = platform->test_event(
            &stream_sync->stored[stream_sync->complete % WF_MOST_SEND_SLOTS], &is_passed);
        stream_sync->complete += is_passed;
        WF_TRY(status);
    }
    return WEFFT_OK;
}

void wf_stream_sync_close(wf_stream_sync *stream_sync) {
    stream_sync->setup->platform->drop_event(&stream_sync->expected);
    for (int slot = 0; slot < WF_MOST_SEND_SLOTS; slot++)
        stream_sync->setup->platform->drop_event(&stream_sync->stored[slot]);
}
