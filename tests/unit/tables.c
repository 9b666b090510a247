/* Tables are built once, counted once for each plan, and freed after their last user. */
#include "core/tables.h"
#include "host/plan_1d/plan_1d.h"

#include "unit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TABLE_BYTES = 1 << 20, KEYS = 3, FORKS = 40, CHILD_SECONDS = 20 };

static atomic_int fills, clears;

/* A table holds its key. Negative ones cannot be built. */
static wefft_status fill_number(const void *recipe, void *table, int64_t *bytes) {
    fills++;
    *bytes += TABLE_BYTES;
    *(int64_t *)table = *(const int64_t *)recipe;
    return *(int64_t *)table < 0 ? WEFFT_NO_MEMORY : WEFFT_OK;
}

static void clear_number(void *table) {
    *(int64_t *)table = -1;
    clears++;
}

static wf_table_reference *acquire(int64_t key, wf_table_account *account) {
    static const wf_table_type type = {sizeof key, fill_number, clear_number};
    wf_table_reference *reference = NULL;
    wf_table_acquire(&(wf_table_request){&type, {key}, &key}, account, &reference);
    return reference;
}

static void built_once_and_counted_once(void **state) {
    (void)state;
    fills = clears = 0;
    wf_table_account first = {0}, second = {0};
    wf_table_reference *held[] = {acquire(7, &first), acquire(7, &first), acquire(7, &second),
                                  acquire(8, &second)};
    assert_int_equal(fills, 2);
    assert_ptr_equal(wf_table_of(held[0]), wf_table_of(held[2]));
    assert_int_equal(first.bytes / TABLE_BYTES, 1);
    assert_int_equal(second.bytes, 2 * first.bytes);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(clears, i == 3);
        wf_table_release(held[i]);
    }
    assert_int_equal(clears, 2);
    assert_true(first.bytes == 0 && second.bytes == 0);
}

static void a_failure_leaves_nothing(void **state) {
    (void)state;
    fills = clears = 0;
    wf_table_account account = {0};
    assert_null(acquire(-1, &account));
    assert_null(acquire(-1, &account));
    assert_true(fills == 2 && clears == 2 && account.bytes == 0);
}

static atomic_bool stops;
static atomic_int wrong_tables;

static void *use_tables(void *unused) {
    wf_table_account account = {0};
    for (int64_t key = 0; !stops; key = (key + 1) % KEYS) {
        wf_table_reference *reference = acquire(key, &account);
        wrong_tables += *(const int64_t *)wf_table_of(reference) != key;
        wf_table_release(reference);
    }
    return unused;
}

/* The child allocates nothing, since a sanitizer's heap may be locked there. */
static void threads_and_forks(void **state) {
    (void)state;
    fills = clears = 0;
    wf_table_reference *inherited[] = {acquire(KEYS, NULL), acquire(KEYS, NULL)};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, use_tables, NULL), 0);
    int status = 0;
    for (int i = 0; i < FORKS && status == 0; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(CHILD_SECONDS);
            wf_table_release(inherited[0]);
            _exit(*(const int64_t *)wf_table_of(inherited[1]) != KEYS);
        }
        assert_int_equal(waitpid(child, &status, 0), child);
    }
    stops = true;
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        wf_table_release(inherited[i]);
    }
    assert_true(status == 0 && wrong_tables == 0 && fills == clears);
}

static wf_plan_1d make_lines(wf_pass pass, wefft_direction direction) {
    wf_plan_1d lines;
    assert_int_equal(wf_plan_1d_make(&pass, direction, &(wf_line_format){.lanes = 4}, &lines),
                     WEFFT_OK);
    return lines;
}

static void lines_share_between_axes_and_directions(void **state) {
    (void)state;
    wf_plan_1d made[] = {make_lines((wf_pass){.axis = 0, .length = 251}, WEFFT_FORWARD),
                         make_lines((wf_pass){.axis = 1, .length = 251}, WEFFT_FORWARD),
                         make_lines((wf_pass){.axis = 0, .length = 251}, WEFFT_BACKWARD)};
    assert_ptr_equal(made[0].slot, made[1].slot);
    assert_ptr_not_equal(made[0].slot, made[2].slot);
    assert_non_null(made[0].kernel_spectrum);
    assert_ptr_equal(made[0].kernel_spectrum, made[2].kernel_spectrum);
    for (int i = 0; i < 3; i++)
        wf_plan_1d_free(&made[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(built_once_and_counted_once),
                                       cmocka_unit_test(a_failure_leaves_nothing),
                                       cmocka_unit_test(threads_and_forks),
                                       cmocka_unit_test(lines_share_between_axes_and_directions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
