/* Checks that the tests on stand-ins share. All are collective over the world. */
#ifndef TESTS_FAULTS_STAND_IN_PLANS_H
#define TESTS_FAULTS_STAND_IN_PLANS_H

#include <wefft.h>

/* A small problem on CUDA. */
wefft_problem block(const char *options);

/* `part` is among the plan's options. */
void expect_plan(wefft_problem problem, const char *part);
void expect_no_plan(wefft_problem problem, wefft_status status, const char *causes);
void expect_unsupported(wefft_problem problem, const char *causes);

/* A plan for the block takes just these transports, and runs. */
void expect_transport(const char *options, const char *wanted);
wefft_status run_block(wefft_plan *plan);

/* A plan on the host. While it lives, the world's communicator keeps NCCL and NVSHMEM. */
wefft_plan *keep_communicator(void);

/* Local. */
bool is_last_rank(void);

/* The plan is refused while the last rank's library is missing, and while it is too old. The
 * library has not been loaded there yet. */
void check_library(const char *file, const char *title, const char *options);

#endif
