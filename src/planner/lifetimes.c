/* First fit, among the buffers that live at the same time. */
#include "planner/lifetimes.h"

#include "core/sizes.h"

#include <string.h>

wf_workspace_layout wf_begin_layout(const wf_schedule schedules[2]) {
    wf_workspace_layout layout = {0};
    for (int direction = 0; direction < 2; direction++)
        memcpy(layout.bytes[direction], schedules[direction].buffer_bytes, sizeof *layout.bytes);
    return layout;
}

static int64_t room_of(const wf_workspace_layout *layout, int buffer) {
    return wf_round_up(wf_max(layout->bytes[0][buffer], layout->bytes[1][buffer]),
                       WF_SCRATCH_ALIGNMENT);
}

static wf_buffer_set used_by(const wf_workspace_layout *layout, int direction) {
    wf_buffer_set used = 0;
    for (int buffer = 0; buffer < WF_WORKSPACE_BUFFERS; buffer++)
        used |= (wf_buffer_set)(layout->bytes[direction][buffer] > 0) << buffer;
    return used;
}

static int64_t first_fit(wf_workspace_layout *layout, wf_buffer_set live, int64_t bytes) {
    int64_t offset = 0;
    for (int tries = 0; tries < WF_WORKSPACE_BUFFERS; tries++)
        for (int buffer = 0; buffer < WF_WORKSPACE_BUFFERS; buffer++) {
            int64_t begin = layout->offset[buffer], end = begin + room_of(layout, buffer);
            if (live >> buffer & 1 && offset < end && begin < offset + bytes)
                offset = end;
        }
    layout->end = wf_max(layout->end, offset + bytes);
    return offset;
}

void wf_place_buffers(wf_workspace_layout *layout) {
    for (int buffer = 0; buffer < WF_WORKSPACE_BUFFERS; buffer++) {
        wf_buffer_set live = 0, placed = (1U << buffer) - 1;
        for (int direction = 0; direction < 2; direction++)
            live |= layout->bytes[direction][buffer] > 0 ? used_by(layout, direction) : 0;
        layout->offset[buffer] = first_fit(layout, live & placed, room_of(layout, buffer));
    }
}

int64_t wf_place_scratch(wf_workspace_layout *layout, int direction, const wf_step *step,
                         int64_t bytes) {
    return first_fit(layout, used_by(layout, direction) & ~step->idle, bytes);
}
