/* How the arrays between sweeps lie in memory.
 *
 * The axis that an exchange gathers goes outermost. Each sender then fills one run of memory, so a
 * message lands without unpacking and no two senders share a cache line. That axis is also the next
 * one transformed, so one padded stride keeps its lines from colliding in the cache. Without
 * messages the host keeps the source's order instead, if each sender's runs are long in it: the
 * writer's lines then fill its vectors, and the reader's planes are contiguous.
 *
 * A platform that is slow on long strided lines gets that axis innermost instead. One that is slow
 * on parts of cache lines gets the writer's axis outermost, since rows of any length then follow
 * each other. */
#include "planner/destination.h"

#include "core/sizes.h"
#include "planner/sections.h"

/* Padding makes a stride an odd multiple of this. It costs under 7% from the least stride on. */
enum { PAD_BYTES = 2 * WF_CACHE_LINE, LEAST_PADDED_STRIDE_BYTES = 4096 };

/* Rows of whole cache lines can be stored non-temporally from registers. That is worth 1 element in
 * so many. */
enum { ROW_PER_PADDING = 16 };

/* Shorter runs share too many cache lines with other senders'. */
enum { LEAST_RUN_BYTES = 128 };

static int outermost_axis(const wf_axis_order *base, const wf_fused_step *writer,
                          const wf_fused_step *reader) {
    wf_axis_set gathered = reader->layout->whole & ~writer->layout->whole;
    for (int d = 0; d < WF_AXES && reader->layout->is_bundled && !gathered; d++)
        if (reader->layout->grid.parts[d] > 1 && reader->layout->grid.rank_stride[d] == 1)
            gathered = 1U << d; /* an aggregator's part of it */
    if (reader->pass_count > 0 && (!gathered || wf_has_axis(gathered, reader->passes[0].axis)))
        return reader->passes[0].axis;
    for (int i = 0; i < WF_AXES; i++)
        if (wf_has_axis(gathered, base->axis[i]))
            return base->axis[i];
    return base->axis[0];
}

/* A pass changes the fastest axis for free if its own axis is the old or the new one. */
static bool may_hoist_fastest(const wf_axis_order *base, const wf_fused_step *writer,
                              const wf_fused_step *reader) {
    return writer->is_exchange && writer->pass_count > 0 && reader->pass_count > 0 &&
           writer->passes[writer->pass_count - 1].axis == base->axis[WF_AXES - 2] &&
           reader->passes[0].axis == base->axis[WF_AXES - 1];
}

static int slowest_axis(const wf_axis_order *order, const int64_t *shape) {
    int i = 0;
    while (i < WF_AXES - 1 && (order->axis[i] == WF_BATCH_AXIS || shape[order->axis[i]] == 1))
        i++;
    return order->axis[i];
}

/* Whether a writer's part of an array in the base order is made of long runs. */
static bool fills_long_runs(const wf_axis_order *base, const wf_fused_step *writer,
                            const wf_fused_step *reader) {
    wf_region made = wf_layout_largest(writer->layout, writer->target.shape);
    wf_region held = wf_layout_largest(reader->layout, writer->target.shape);
    int64_t bytes = wf_element_bytes(writer->target.type);
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = base->axis[i];
        bytes *= wf_min(made.count[d], held.count[d]);
        if (made.count[d] != held.count[d])
            break;
    }
    return bytes >= LEAST_RUN_BYTES;
}

/* A short fastest axis makes rows only together with the next one. */
static bool keeps_order(const wf_planner_input *input, const wf_axis_order *base, int outermost,
                        const wf_fused_step *writer, const wf_fused_step *reader) {
    if (writer->is_exchange && input->sends_messages)
        return false;
    int64_t fastest = writer->target.shape[base->axis[WF_AXES - 1]];
    if (outermost == base->axis[WF_AXES - 2] && fastest <= WF_MOST_INTERLEAVED_FIELDS)
        return true;
    return writer->is_exchange && fills_long_runs(base, writer, reader);
}

/* Whether the writer stores each of the destination array's rows on its own. Lines along the
 * fastest axis go out as runs, and so do lines that lie side by side along both of the fastest. */
static bool stores_single_rows(const wf_axis_order *base, const wf_axis_order *order,
                               const wf_fused_step *writer) {
    if (writer->pass_count == 0)
        return false;
    int axis = writer->passes[writer->pass_count - 1].axis;
    const int *fastest = &order->axis[WF_AXES - 2];
    return axis != base->axis[WF_AXES - 1] &&
           (writer->pass_count > 1 || axis == fastest[0] || fastest[0] != base->axis[WF_AXES - 2] ||
            fastest[1] != base->axis[WF_AXES - 1]);
}

/* Whether a lone pass along a middle axis stores rows that end within cache lines, for a pass along
 * them. */
static bool leaves_ragged_rows(const wf_axis_order *base, const wf_fused_step *writer,
                               const wf_fused_step *reader) {
    int fastest = base->axis[WF_AXES - 1];
    wf_region made = wf_layout_largest(writer->layout, writer->target.shape);
    return writer->pass_count == 1 && reader->pass_count > 0 && reader->passes[0].axis == fastest &&
           writer->passes[0].axis != slowest_axis(base, writer->target.shape) &&
           made.count[fastest] * wf_element_bytes(writer->target.type) % PAD_BYTES != 0;
}

wf_storage wf_storage_for(const wf_planner_input *input, const wf_fused_step *reader) {
    return input->traits.choose_storage(reader->passes, reader->pass_count,
                                        wf_element_bytes(reader->source.type));
}

wf_destination_rule wf_destination_rule_for(const wf_planner_input *input,
                                            const wf_axis_order *base, const wf_fused_step *writer,
                                            const wf_fused_step *reader) {
    wf_storage storage = wf_storage_for(input, reader);
    wf_destination_rule rule = {*base, wf_element_bytes(writer->target.type),
                                .is_padded = storage.is_padded};
    if (input->traits.avoids_ragged_rows && !writer->is_exchange &&
        leaves_ragged_rows(base, writer, reader))
        rule.order = wf_order_with_axis_at(base, writer->passes[0].axis, 0);
    if (!writer->is_exchange && !rule.is_padded)
        return rule; /* without messages, only the padding gains by another order */
    if (storage.has_contiguous_lines) {
        rule.order = wf_order_with_axis_at(base, reader->passes[0].axis, WF_AXES - 1);
        return rule;
    }
    int outermost = outermost_axis(base, writer, reader);
    if (rule.is_padded && keeps_order(input, base, outermost, writer, reader))
        outermost = slowest_axis(base, writer->target.shape);
    if (outermost == base->axis[WF_AXES - 1] && !may_hoist_fastest(base, writer, reader)) {
        rule.is_padded = false;
        return rule;
    }
    rule.order = wf_order_with_axis_at(base, outermost, 0);
    rule.pads_rows = rule.is_padded && stores_single_rows(base, &rule.order, writer);
    return rule;
}

wf_view wf_destination_view(const wf_destination_rule *rule, const wf_region *region) {
    wf_region padded = wf_section_of(rule->sections, region, 0);
    int64_t *row = &padded.count[rule->order.axis[WF_AXES - 1]];
    int64_t whole_lines = wf_round_up(*row, WF_CACHE_LINE / rule->element_bytes);
    if (rule->pads_rows && (whole_lines - *row) * ROW_PER_PADDING <= *row)
        *row = whole_lines;
    wf_view view = wf_view_dense(&padded, &rule->order);
    view.region = *region;
    int64_t *stride = &view.stride[rule->order.axis[0]];
    int64_t bytes = *stride * rule->element_bytes;
    if (rule->is_padded && bytes >= LEAST_PADDED_STRIDE_BYTES)
        *stride = (wf_divide_up(bytes, PAD_BYTES) | 1) * PAD_BYTES / rule->element_bytes;
    if (rule->sections.thickness == 1) /* or else two axes would share a stride */
        view.stride[rule->sections.axis] = wf_section_stride(rule->sections, &view);
    return view;
}

bool wf_destination_is_contiguous(const wf_destination_rule *rule, const wf_region *destination,
                                  const wf_region *part) {
    wf_region section = wf_section_of(rule->sections, destination, 0);
    bool is_cut = false;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = rule->order.axis[i];
        if (is_cut && part->count[d] > 1)
            return false;
        is_cut |= part->count[d] < section.count[d];
    }
    return true;
}
