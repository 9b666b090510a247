# How tests are launched under MPI, and the folders that hold them.

# The launcher, without a rank count.
set(WEFFT_MPIEXEC ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS})
if(NOT CMAKE_CURRENT_SOURCE_DIR MATCHES " ") # some tests split the launcher at spaces
    list(PREPEND WEFFT_MPIEXEC ${CMAKE_CURRENT_SOURCE_DIR}/launch/own_session.sh)
endif()

# Lets a launcher run as root and with more ranks than cores, unbound and yielding while they wait.
# Each MPI ignores the variables of the others, so none has to be recognised.
set(WEFFT_TEST_ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_hwloc_base_binding_policy=none
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    PRTE_MCA_hwloc_default_binding_policy=none
    MPIR_CVAR_ENABLE_HEAVY_YIELD=1
    MPIR_CVAR_POLLS_BEFORE_YIELD=1
    OMP_WAIT_POLICY=passive)

if(MPI_C_LIB_NAMES MATCHES mpich)
    add_library(yield MODULE launch/yield.c)
    target_link_libraries(yield PRIVATE ${CMAKE_DL_LIBS})
    target_compile_options(yield PRIVATE -fno-sanitize=all) # the launcher loads it too
    target_link_options(yield PRIVATE -fno-sanitize=all)
    list(APPEND WEFFT_TEST_ENVIRONMENT LD_PRELOAD=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libyield.so)
endif()

# Open MPI would wait for seconds before it ends a job in which a rank has failed or skipped.
list(APPEND WEFFT_TEST_ENVIRONMENT OMPI_MCA_odls_base_sigkill_timeout=0)

# Keeps the tests' kernels out of the user's own cache.
list(APPEND WEFFT_TEST_ENVIRONMENT WEFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel_cache)

# For the environment of a test that destroys a plan after MPI_Finalize.
set(WEFFT_PLANS_OUTLIVE_MPI
    "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/launch/plans_outlive_mpi.supp'")

# wefft_add_mpi_test(NAME name RANKS count [LABELS label...] [TIMEOUT seconds]
#                    [ENVIRONMENT name=value...] [CONFIGURATIONS name...]
#                    COMMAND target-or-program argument...)
# Exit code 77 reports the test as skipped. Tests that need a GPU carry the label `gpu`.
function(wefft_add_mpi_test)
    cmake_parse_arguments(PARSE_ARGV 0 test "" "NAME;RANKS;TIMEOUT"
                          "LABELS;ENVIRONMENT;CONFIGURATIONS;COMMAND")
    list(POP_FRONT test_COMMAND program)
    if(TARGET ${program})
        set(program $<TARGET_FILE:${program}>)
    endif()
    set(launcher ${WEFFT_MPIEXEC})
    if(gpu IN_LIST test_LABELS) # `make sanitize-gpu` puts a tool before each rank
        list(PREPEND launcher ${PROJECT_SOURCE_DIR}/tests/launch/with_gpu.sh)
        list(PREPEND program sh -c "exec \$WEFFT_GPU_TOOL \"\$@\"" sh)
    endif()
    if(NOT test_TIMEOUT)
        set(test_TIMEOUT 600)
    endif()
    set(environment ${WEFFT_TEST_ENVIRONMENT} ${test_ENVIRONMENT})
    add_test(NAME ${test_NAME} CONFIGURATIONS ${test_CONFIGURATIONS}
             COMMAND ${launcher} ${MPIEXEC_NUMPROC_FLAG} ${test_RANKS} ${program} ${test_COMMAND})
    set_tests_properties(${test_NAME} PROPERTIES
                         ENVIRONMENT "${environment}"
                         LABELS "${test_LABELS}"
                         SKIP_RETURN_CODE 77
                         TIMEOUT ${test_TIMEOUT})
endfunction()

# A few random problems for each GPU transport, on 2 and on 4 ranks. Together the seeds draw every
# feature, and transports that have the same problems share most of their kernels.
set(WEFFT_RANDOM_ON_2 random --all-ranks --seed 1 --count 6)
set(WEFFT_RANDOM_ON_4 random --all-ranks --seed 197 --count 7)

foreach(folder unit fuzz mpi cuda gpu_libraries cli bench cpp dtfft fftw fortran python examples manual
               install faults processes)
    add_subdirectory(${folder})
endforeach()
