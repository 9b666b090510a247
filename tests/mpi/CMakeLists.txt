# The library's tests: a plain MPI program that uses the public header alone.

add_executable(wefft_suite
    main.c harness.c process.c reference.c field.c buffer.c boxes.c trial.c job.c
    callback.c halo_trial.c batches.c products.c halos.c costs.c queries.c solver_tuning.c
    accuracy.c bad_problems.c bad_runs.c communicators.c flights.c given_workspace.c huge.c
    kernel_forms.c lengths.c library_buffers.c low_memory.c memory.c mpi_calls.c nodes.c options.c
    random_problems.c report.c same_bits.c shapes.c streams.c threads.c transports.c workspace.c
    mixing.c operators.c overlap.c split_lines.c files.c tuned_plan.c tuning.c wisdom.c)
target_link_libraries(wefft_suite PRIVATE wefft Threads::Threads m ${CMAKE_DL_LIBS})

find_path(WEFFT_TEST_FFTW_HEADERS fftw3.h)
find_library(WEFFT_TEST_FFTW fftw3)
if(WEFFT_WITH_FFTW AND WEFFT_TEST_FFTW_HEADERS AND WEFFT_TEST_FFTW)
    target_compile_definitions(wefft_suite PRIVATE HAVE_FFTW)
    target_include_directories(wefft_suite SYSTEM PRIVATE ${WEFFT_TEST_FFTW_HEADERS})
    target_link_libraries(wefft_suite PRIVATE ${WEFFT_TEST_FFTW})
endif()

# The static runtime starts on a machine without a driver.
if(WEFFT_WITH_CUDA)
    find_package(CUDAToolkit QUIET)
endif()
if(WEFFT_WITH_CUDA AND TARGET CUDA::cudart_static)
    target_compile_definitions(wefft_suite PRIVATE HAVE_CUDA)
    target_link_libraries(wefft_suite PRIVATE CUDA::cudart_static)
endif()

function(add_host_test name ranks)
    wefft_add_mpi_test(NAME host.${name} RANKS ${ranks} COMMAND wefft_suite ${ARGN})
endfunction()

add_host_test(random 9 random --count 720)
add_host_test(shapes 12 shapes)
add_host_test(lengths 4 lengths)
add_host_test(split_lines 4 split_lines --count 16)
add_host_test(accuracy 2 accuracy kernel_forms)
add_host_test(same_bits 9 same_bits)
add_host_test(solvers 4 batches products costs queries solver_tuning)
add_host_test(operators 4 operators --count 100)
add_host_test(halos 8 halos)
add_host_test(files 5 files --count 60)
add_host_test(transports 4 transports)
add_host_test(nodes 8 nodes)
add_host_test(overlap 4 overlap --count 16)
add_host_test(low_memory 4 low_memory)
add_host_test(memory 14 memory)
add_host_test(workspace 4 workspace)
add_host_test(users_memory 4 library_buffers given_workspace)
add_host_test(communicators 6 communicators)
add_host_test(lifetime 2 lifetime)
set_property(TEST host.lifetime APPEND PROPERTY ENVIRONMENT ${WEFFT_PLANS_OUTLIVE_MPI})
add_host_test(threads 2 threads)
add_host_test(flights 4 flights)
add_host_test(bad_input 4 bad_problems bad_runs)
add_host_test(options 4 options mpi_calls report)
add_host_test(tuning 14 tuning)
add_host_test(wisdom 4 wisdom)
set(lines_of_every_kind lengths.short_lines_of_every_kind lengths.every_cut_of_short_lines
    lengths.long_lines_of_every_kind lengths.long_pruned_lines)
add_host_test(fftw 4 random lengths.every_short_length lengths.long_lines_in_arrays
              ${lines_of_every_kind} --seed 1000 --count 120 --every 5 -o engine=fftw)
wefft_add_mpi_test(NAME host.huge RANKS 2 TIMEOUT 3600 COMMAND wefft_suite huge)

# Their many ranks wait for each other so often that a busy test beside them costs more than it saves.
set_tests_properties(host.random host.shapes PROPERTIES PROCESSORS 2)

# The tests above use the widest vectors that the processor has.
set(with_narrower_vectors ${PROJECT_SOURCE_DIR}/tests/launch/with_narrower_vectors.sh)
set(suite $<TARGET_FILE:wefft_suite>)
set(seed 2000)
foreach(vectors avx2 portable)
    wefft_add_mpi_test(NAME host.${vectors} RANKS 4
                       COMMAND ${with_narrower_vectors} ${vectors} ${suite} random
                               lengths.every_short_length lengths.long_lines_in_arrays
                               lengths.large_arrays lengths.wide_lines_of_every_kind
                               lengths.rows_of_every_width
                               ${lines_of_every_kind} same_bits.either_order_in_memory
                               --seed ${seed} --count 160 --every 7 -o engine=builtin)
    math(EXPR seed "${seed} + 1000")
endforeach()

# Under `ctest -C sample` these stand for the slow tests above, in a build that is slow itself.
function(add_sample name ranks)
    wefft_add_mpi_test(NAME sample.${name} RANKS ${ranks} CONFIGURATIONS sample COMMAND ${ARGN})
endfunction()

add_sample(random 5 ${suite} random --seed 5000 --count 100)
set_tests_properties(sample.random PROPERTIES PROCESSORS 2)
add_sample(workspace 4 ${suite} workspace.nothing_hidden workspace.planes_in_slices
           workspace.messages_where_peers_cannot_be_mapped)
add_sample(tuning 14 ${suite} tuning.guards_in_place tuning.short_axis_is_shared_out
           tuning.separate_groups tuning.time_limit tuning.across_nodes tuning.faults_are_reported)
add_sample(split_lines 4 ${suite} split_lines.random_lines split_lines.longest_chain --count 3)
add_sample(overlap 4 ${suite} overlap.random_problems --seed 100 --count 3)
add_sample(low_memory 4 ${suite} low_memory.results low_memory.results_on_shared_arrays --count 24)
add_sample(solvers 4 ${suite} queries products batches.in_place solver_tuning)
add_sample(operators 4 ${suite} operators --count 12 --every 3)
add_sample(exchanges 8 ${suite} nodes options.chunks_and_message_limit mpi_calls report --every 5)
set(lines lengths.every_short_length lengths.long_lines_in_arrays lengths.wide_lines_of_every_kind
          lengths.rows_of_every_width ${lines_of_every_kind} --every 11 -o engine=builtin)
add_sample(widest 2 ${suite} ${lines})
foreach(vectors avx2 portable)
    add_sample(${vectors} 2 ${with_narrower_vectors} ${vectors} ${suite} ${lines})
endforeach()

# On a GPU each start takes seconds and each plan compiles kernels, so launches are few, and long
# lists of cases are sampled.
function(add_gpu_test name ranks)
    wefft_add_mpi_test(NAME cuda.${name} RANKS ${ranks} LABELS gpu
                       COMMAND wefft_suite ${ARGN} --platform cuda)
endfunction()

add_gpu_test(random 5 random shapes --seed 500 --count 30 --every 31)
add_gpu_test(files 2 files.random_boxes files.halos_and_operators files.bad_input --count 4)
add_gpu_test(memory 4 memory workspace.size --every 7)
add_gpu_test(workspace 4 workspace.slabs_with_large_planes workspace.planes_in_slices)
add_gpu_test(streams 4 communicators.plans_on_other_grids flights streams threads --every 5)
add_gpu_test(users_memory 4 library_buffers given_workspace --every 7)
add_gpu_test(bad_input 4 bad_problems bad_runs options report lifetime --every 100)
add_gpu_test(tuning 4 tuning.effort tuning.kernels tuning.same_bits tuning.across_nodes
             tuning.users_boxes_and_memory tuning.guards_in_place
             wisdom.is_followed_within_the_boxes wisdom.of_another_machine_is_passed_over --every 4)
# The tuner tries NVSHMEM too; see gpu_libraries/CMakeLists.txt.
set_tests_properties(cuda.tuning PROPERTIES RESOURCE_LOCK nvshmem)
add_gpu_test(nodes 8 nodes.combined_results --every 4)
add_gpu_test(split_lines 4 split_lines --count 8)
add_gpu_test(halos 4 halos solver_tuning.tuned_plans_are_right)

# A test's ranks compile the same kernels one after another, so long lists are split by test.
set(builtin -o engine=builtin)
add_gpu_test(builtin.lengths 1 lengths.every_short_length lengths.long_lines_in_arrays --every 17
             ${builtin})
add_gpu_test(builtin.kinds 1 lengths.short_lines_of_every_kind lengths.long_lines_of_every_kind
             --every 13 ${builtin})
add_gpu_test(builtin.cuts 1 lengths.every_cut_of_short_lines lengths.long_pruned_lines --every 11
             ${builtin})
add_gpu_test(builtin.usual_lengths 4 lengths.usual_lengths lengths.lines_in_many_pieces ${builtin})
add_gpu_test(builtin.accuracy 2 accuracy.power_of_two_cube accuracy.prime_factors_in_any_layout
             accuracy.wall_kinds accuracy.modes_and_points ${builtin})
add_gpu_test(builtin.primes 2 accuracy.prime_cube accuracy.prime_lines accuracy.every_padded_length
             --every 3 ${builtin})
add_gpu_test(builtin.long_lines 2 lengths.long_lines --every 5 ${builtin})
add_gpu_test(builtin.solvers 4 batches products --every 2 ${builtin})
add_gpu_test(builtin.same_bits 4 same_bits.small_arrays same_bits.large_arrays
             same_bits.either_order_in_memory same_bits.one_kernel_or_several --every 2)
add_gpu_test(builtin.fused_bits 1 same_bits.two_axes_or_one)
add_gpu_test(builtin.same_solver_bits 3 same_bits.solver_features same_bits.alone_or_in_a_batch
             --every 3)

set(cufft -o engine=cufft)
add_gpu_test(cufft.random 9 random shapes memory.guards_in_place
             communicators.ranks_are_not_reordered communicators.separate_groups
             --count 27 --every 31 ${cufft})
add_gpu_test(cufft.memory 4 memory.gaps_stay_out_of_results memory.backward_keeps_its_input
             memory.new_pointers_on_each_call memory.odd_addresses memory.runs_back_to_back
             workspace.size --every 5 ${cufft})
add_gpu_test(cufft.accuracy 2 accuracy.power_of_two_cube accuracy.prime_lines
             accuracy.prime_factors_in_any_layout ${cufft})
add_gpu_test(cufft.lengths 4 lengths.every_short_length lengths.long_lines
             lengths.long_lines_in_arrays lengths.large_arrays --every 13 ${cufft})
add_gpu_test(cufft.walls 4 shapes.every_wall_kind_on_each_axis accuracy.wall_kinds
             accuracy.modes_and_points ${cufft})
add_gpu_test(cufft.pruning 8 shapes.padding_on_as_many_ranks_as_planes halos.corners_of_bricks
             memory.ignored_entries_stay_out_of_results --every 3 ${cufft})
add_gpu_test(cufft.lines_of_every_kind 4 ${lines_of_every_kind} --every 5 ${cufft})
add_gpu_test(cufft.solvers 4 batches products costs queries ${cufft})

add_gpu_test(low_memory.size 4 low_memory.size)
add_gpu_test(low_memory.large_results 2 low_memory.large_results)
add_gpu_test(low_memory.rounds_in_flight 3 low_memory.rounds_in_flight)

foreach(engine builtin cufft)
    add_gpu_test(${engine}.low_memory 3 low_memory.results --count 12 -o engine=${engine})
    add_gpu_test(${engine}.operators 4 operators --count 12 --every 3 -o engine=${engine})
    add_gpu_test(${engine}.kernel_forms 2 kernel_forms -o engine=${engine})
endforeach()

# Where MPI is not CUDA-aware, p2p and alltoall are skipped.
foreach(transport ipc staged p2p alltoall)
    foreach(ranks 2 4)
        add_gpu_test(transports.${transport}.${ranks} ${ranks} transports
                     ${WEFFT_RANDOM_ON_${ranks}} -o transport=${transport})
    endforeach()
endforeach()
