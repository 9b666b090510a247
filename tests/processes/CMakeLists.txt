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

add_executable(races races.c)
target_link_libraries(races PRIVATE process_checks)
wefft_add_mpi_test(NAME processes.races RANKS 2 TIMEOUT 120 COMMAND races)

add_executable(leaving leaving.c)
target_link_libraries(leaving PRIVATE process_checks)
function(add_leaving_test name ranks)
    wefft_add_mpi_test(NAME processes.leaving.${name} RANKS ${ranks} TIMEOUT 120
                       ENVIRONMENT ${WEFFT_PLANS_OUTLIVE_MPI} COMMAND leaving ${ARGN})
endfunction()
add_leaving_test(2 2)
add_leaving_test(5 5)
add_leaving_test(alltoall 3 transport=alltoall)
add_leaving_test(rma 3 transport=rma)

add_executable(exit_costs exit_costs.c)
target_link_libraries(exit_costs PRIVATE process_checks)
wefft_add_mpi_test(NAME processes.exit_costs RANKS 6 TIMEOUT 120
                   ENVIRONMENT ${WEFFT_PLANS_OUTLIVE_MPI} COMMAND exit_costs)

add_executable(communicators communicators.c)
target_link_libraries(communicators PRIVATE process_checks)
wefft_add_mpi_test(NAME processes.communicators RANKS 3 TIMEOUT 120 COMMAND communicators)

add_executable(forks forks.c)
target_link_libraries(forks PRIVATE process_checks OpenMP::OpenMP_C)
wefft_add_mpi_test(NAME processes.forks RANKS 2 TIMEOUT 120 COMMAND forks)
