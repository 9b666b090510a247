/* The host's strided copies, against a plain loop. */
#include "host/sweep/copy.h"

#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { FILLER = 0xA5 };

static wf_view draw_view(uint64_t *seed, const wf_region *region) {
    wf_view view = {.region = *region};
    int fastest = draw(seed, 3);
    int turn = 1 + draw(seed, 2);
    int64_t stride = 1;
    for (int i = 0; i < 3; i++) {
        int d = (fastest + i * turn) % 3;
        view.stride[d] = stride;
        stride *= region->count[d] + (int64_t)draw(seed, 2) * draw(seed, 5);
    }
    return view;
}

static void copy_plainly(const wf_array *from, const wf_array *to, int64_t bytes) {
    const int64_t *count = from->view->region.count;
    for (int64_t i = 0; i < count[0] * count[1] * count[2]; i++) {
        wf_region one = {.start = {i / count[2] / count[1], i / count[2] % count[1], i % count[2]}};
        memcpy(to->first + wf_view_offset(to->view, &one) * bytes,
               from->first + wf_view_offset(from->view, &one) * bytes, (size_t)bytes);
    }
}

static void every_order_and_alignment(void **state) {
    (void)state;
    uint64_t seed = 11;
    const wf_host_kernel *kernel = NULL;
    assert_int_equal(wf_choose_kernel(false, &kernel), WEFFT_OK);
    for (int trial = 0; trial < 300; trial++) {
        int64_t bytes = 4 << draw(&seed, 3);
        wf_region region = {.count = {1, 1, 1, 1, 1, 1, 1, 1, 1}};
        for (int d = 0; d < 3; d++)
            region.count[d] += draw(&seed, d == trial % 3 ? 3 : 800 / bytes);
        wf_view views[2] = {draw_view(&seed, &region), draw_view(&seed, &region)};
        int64_t shift = draw(&seed, 16) * (bytes == 16 ? 8L : 4L);
        size_t source_bytes = (size_t)(wf_view_span(&views[0]) * bytes);
        size_t target_bytes = (size_t)(wf_view_span(&views[1]) * bytes + shift + 64);
        char *source = malloc(source_bytes);
        char *found = memset(malloc(target_bytes), FILLER, target_bytes);
        char *wanted = memset(malloc(target_bytes), FILLER, target_bytes);
        for (size_t i = 0; i < source_bytes; i++)
            source[i] = (char)draw(&seed, 128);
        wf_array from = {source, &views[0]};
        copy_plainly(&from, &(wf_array){wanted + shift, &views[1]}, bytes);
        wf_copy_region(&from, &(wf_array){found + shift, &views[1]}, &region, bytes,
                       trial % 4 ? kernel : NULL);
        kernel->fence();
        assert_memory_equal(found, wanted, target_bytes);
        free(source);
        free(found);
        free(wanted);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_order_and_alignment)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
