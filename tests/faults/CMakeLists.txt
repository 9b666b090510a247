# The library under faults. The linker sends its calls for memory, files and libraries to the tests,
# and leaves those of MPI alone.

set(helpers harness.c process.c reference.c field.c buffer.c boxes.c trial.c callback.c
            halo_trial.c job.c mixing.c)
list(TRANSFORM helpers PREPEND ../mpi/)
add_executable(wefft_faults ${helpers}
    main.c naps.c system_calls.c shortage.c
    allocations.c delays.c full_gpu.c gpu_delays.c gpu_transports.c limits.c planning.c
    shared_memory.c)
target_link_libraries(wefft_faults PRIVATE wefft_internals)
foreach(call malloc calloc realloc aligned_alloc strdup open_memstream free mmap munmap
             memfd_create ftruncate open fopen fdopen mkostemp)
    target_link_options(wefft_faults PRIVATE LINKER:--wrap=${call})
endforeach()

foreach(group allocations delays)
    wefft_add_mpi_test(NAME faults.${group} RANKS 4 COMMAND wefft_faults ${group})
    set_tests_properties(faults.${group} PROPERTIES PROCESSORS 2)
endforeach()
wefft_add_mpi_test(NAME faults.surroundings RANKS 2 COMMAND wefft_faults limits planning segments)

wefft_add_mpi_test(NAME cuda.full_gpu RANKS 2 LABELS gpu COMMAND wefft_faults full_gpu.workspace)
set_tests_properties(cuda.full_gpu PROPERTIES RUN_SERIAL TRUE)
wefft_add_mpi_test(NAME cuda.delays.slabs RANKS 2 LABELS gpu COMMAND wefft_faults gpu_delays.slabs)
wefft_add_mpi_test(NAME cuda.delays.pencils RANKS 4 LABELS gpu
                   COMMAND wefft_faults gpu_delays.pencils)
wefft_add_mpi_test(NAME cuda.crowded_sends RANKS 2 LABELS gpu
                   COMMAND wefft_faults gpu_transports.crowded_sends)

set(container ${CMAKE_CURRENT_SOURCE_DIR}/container.sh)
set(job ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:wefft_faults>)
add_test(NAME faults.small_dev_shm COMMAND ${container} ${job} small_dev_shm)
set(killed_job ${container} ${CMAKE_CURRENT_SOURCE_DIR}/killed_job.sh ${job})
add_test(NAME faults.killed_job COMMAND ${killed_job} killed_job.die_in_a_run)
add_test(NAME cuda.killed_job
         COMMAND ${PROJECT_SOURCE_DIR}/tests/launch/with_gpu.sh ${killed_job} killed_job.die_on_a_gpu)
set_tests_properties(cuda.killed_job PROPERTIES LABELS gpu)
set_tests_properties(faults.small_dev_shm faults.killed_job cuda.killed_job PROPERTIES
                     ENVIRONMENT "${WEFFT_TEST_ENVIRONMENT}" SKIP_RETURN_CODE 77 TIMEOUT 600)

get_target_property(definitions wefft_objects COMPILE_DEFINITIONS)
if(NOT "WF_HAVE_CUDA=1" IN_LIST definitions)
    add_test(NAME faults.stand_in_gpu COMMAND sh -c "echo 'skipped: built without CUDA'; exit 77")
    set_tests_properties(faults.stand_in_gpu PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()
target_sources(wefft_faults PRIVATE
    stand_ins.c stand_in_cufft.c stand_in_driver.c stand_in_memory.c stand_in_nccl.c
    stand_in_nvrtc.c stand_in_nvshmem.c stand_in_plans.c stand_in_streams.c
    aware_mpi.c gpu_checks.c kernel_faults.c stand_in_gpu.c stand_in_runtime.c)
target_compile_definitions(wefft_faults PRIVATE ${definitions})
target_include_directories(wefft_faults SYSTEM PRIVATE ${WEFFT_CUDA_INCLUDE_DIR})
target_link_options(wefft_faults PRIVATE LINKER:--wrap=dlopen,--wrap=dlsym,--wrap=dlclose
                                         LINKER:--wrap=clock_gettime)
wefft_add_mpi_test(NAME faults.stand_in_gpu RANKS 2 COMMAND wefft_faults stand_in_gpu)
wefft_add_mpi_test(NAME faults.gpu_checks RANKS 4
                   COMMAND wefft_faults gpu_checks kernel_faults.on_stand_ins)
wefft_add_mpi_test(NAME faults.kernel_fault_at_finalize RANKS 2
                   COMMAND wefft_faults kernel_faults.at_finalize)
wefft_add_mpi_test(NAME cuda.kernel_fault RANKS 2 LABELS gpu COMMAND wefft_faults kernel_faults.ipc)

# The same program, with the answers that another MPI gives when asked whether it is CUDA-aware.
function(add_test_like mpi group)
    add_executable(wefft_faults_like_${mpi} like_${mpi}.c $<TARGET_OBJECTS:wefft_faults>)
    add_dependencies(wefft_faults_like_${mpi} wefft_faults)
    target_link_libraries(wefft_faults_like_${mpi} PRIVATE wefft_internals)
    target_link_options(wefft_faults_like_${mpi} PRIVATE $<TARGET_PROPERTY:wefft_faults,LINK_OPTIONS>)
    wefft_add_mpi_test(NAME faults.like_${mpi} RANKS 2 COMMAND wefft_faults_like_${mpi} ${group})
endfunction()
add_test_like(mpich_3 aware_mpi)
add_test_like(open_mpi_4 gpu_checks.mpi_gets_no_gpu_memory)

include(stand_in_runtime.cmake)
