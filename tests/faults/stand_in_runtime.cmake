# The tests of stand_in_runtime.c. A process keeps the libraries and the GPU that it took first, so
# most need a job of their own.
target_sources(wefft_faults PRIVATE stand_in_processes.c stand_in_versions.c)

# The tests run in one job, which is named after the first.
function(add_stand_in_job ranks first)
    set(tests ${first} ${ARGN})
    list(TRANSFORM tests PREPEND stand_in_runtime.)
    wefft_add_mpi_test(NAME faults.stand_in_runtime.${first} RANKS ${ranks}
                       COMMAND wefft_faults ${tests})
endfunction()

add_stand_in_job(2 cuda_libraries captured_stream captured_stream_without_data no_text_is_compiled)
foreach(name cuda_12_alone cuda_12_on_a_newer_driver cuda_13_on_an_older_driver newer_gpu
             volta_with_both volta_with_cuda_13 volta_with_cufft_13 fork)
    add_stand_in_job(1 ${name})
endforeach()
add_stand_in_job(4 pairs callers_context)
foreach(name single_ranks plans_without_mpi slurm unknown_launcher)
    add_stand_in_job(4 ${name})
endforeach()
