# Tests of a process's life: each program starts and ends MPI in its own way, or not at all.

add_library(process_checks STATIC checks.c)
target_link_libraries(process_checks PUBLIC wefft Threads::Threads m)

add_executable(local_plans local_plans.c)
target_link_libraries(local_plans PRIVATE process_checks)
wefft_add_mpi_test(NAME processes.local_plans RANKS 2 TIMEOUT 120 COMMAND local_plans)
wefft_add_mpi_test(NAME cuda.local_plans RANKS 2 LABELS gpu COMMAND local_plans cuda)

add_executable(refusals refusals.c)
target_link_libraries(refusals PRIVATE process_checks)
wefft_add_mpi_test(NAME processes.refusals RANKS 3 TIMEOUT 120 COMMAND refusals)
