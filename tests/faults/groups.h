/* The groups of tests of wefft_faults. */
#ifndef TESTS_FAULTS_GROUPS_H
#define TESTS_FAULTS_GROUPS_H

#include "../mpi/trial.h"

extern const test allocation_tests[], delay_tests[], limit_tests[], planning_tests[],
    segment_tests[], small_dev_shm_tests[], killed_job_tests[], stand_in_gpu_tests[],
    gpu_check_tests[], aware_mpi_tests[], kernel_fault_tests[], stand_in_runtime_tests[],
    full_gpu_tests[], gpu_delay_tests[], gpu_transport_tests[];

/* Collective over the world: the rest of the test is on CUDA. Without a GPU it is skipped. */
bool turn_to_gpu(void);

/* Collective over the world: one new folder for all ranks, and its removal with all that it holds.
 */
text make_folder(void);
void remove_folder(const text *folder);

#endif
