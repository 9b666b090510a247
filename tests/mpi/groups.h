/* The groups of tests. */
#ifndef TESTS_GROUPS_H
#define TESTS_GROUPS_H

#include "harness.h"

extern const test random_tests[], shape_tests[], huge_tests[], length_tests[], accuracy_tests[],
    same_bits_tests[], memory_tests[], workspace_tests[], communicator_tests[], lifetime_tests[],
    thread_tests[], stream_tests[], bad_problem_tests[], bad_run_tests[], option_tests[],
    flight_tests[], transport_tests[], gpu_library_tests[], library_buffer_tests[],
    given_workspace_tests[], mpi_call_tests[], report_tests[], tuning_tests[], wisdom_tests[],
    batch_tests[], product_tests[], operator_tests[], halo_tests[], cost_tests[], query_tests[],
    solver_tuning_tests[], kernel_form_tests[], split_line_tests[], node_tests[], overlap_tests[],
    low_memory_tests[], file_tests[];

#endif
