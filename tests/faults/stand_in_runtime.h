/* The tests that stand_in_runtime.c lists besides its own. Each needs a process of its own. */
#ifndef TESTS_FAULTS_STAND_IN_RUNTIME_H
#define TESTS_FAULTS_STAND_IN_RUNTIME_H

/* stand_in_versions.c */
void check_cuda_12_alone(void);
void check_cuda_12_on_a_newer_driver(void);
void check_cuda_13_on_an_older_driver(void);
void check_newer_gpu(void);
void check_volta_with_both(void);
void check_volta_with_cuda_13(void);
void check_volta_with_cufft_13(void);

/* stand_in_processes.c */
void check_pairs(void);
void check_single_ranks(void);
void check_plans_without_mpi(void);
void check_slurm(void);
void check_unknown_launcher(void);
void check_callers_context(void);
void check_fork(void);

#endif
