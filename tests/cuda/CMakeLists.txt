# Tests of the CUDA platform that reach inside the library. Those without the label need no GPU.

wefft_add_mpi_test(NAME cuda.info RANKS 1 COMMAND wefft_command info)
set_tests_properties(cuda.info PROPERTIES PASS_REGULAR_EXPRESSION
                     "engine builtin: available.*engine builtin \\(CUDA\\): (available|missing)")

get_target_property(definitions wefft_objects COMPILE_DEFINITIONS)
if(NOT "WF_HAVE_CUDA=1" IN_LIST definitions)
    add_test(NAME cuda.kernels COMMAND sh -c "echo 'skipped: built without CUDA'; exit 77")
    set_tests_properties(cuda.kernels PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()

function(add_cuda_program name)
    add_executable(cuda_${name} ${name}.c ${ARGN})
    target_link_libraries(cuda_${name} PRIVATE wefft_internals)
    target_include_directories(cuda_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src
                               ${PROJECT_SOURCE_DIR}/cli)
    target_include_directories(cuda_${name} SYSTEM PRIVATE ${WEFFT_CUDA_INCLUDE_DIR})
endfunction()

foreach(name disk_cache kernels launch_model planes slices)
    add_cuda_program(${name})
    add_test(NAME cuda.${name} COMMAND cuda_${name})
    set_tests_properties(cuda.${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_cuda_program(wheels)
add_library(cuda_wheel_library MODULE wheel_library.c)
add_test(NAME cuda.wheels COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/wheels.sh $<TARGET_FILE:cuda_wheels>
                                  $<TARGET_FILE:cuda_wheel_library>)

foreach(name fork ptx)
    add_cuda_program(${name} ${PROJECT_SOURCE_DIR}/cli/known_field.c)
    wefft_add_mpi_test(NAME cuda.${name} RANKS 1 LABELS gpu COMMAND cuda_${name})
endforeach()

add_cuda_program(module_cache)
wefft_add_mpi_test(NAME cuda.module_cache RANKS 1 LABELS gpu COMMAND cuda_module_cache)

add_cuda_program(large ${PROJECT_SOURCE_DIR}/cli/known_field.c)
foreach(engine builtin cufft)
    foreach(ranks 1 4)
        wefft_add_mpi_test(NAME cuda.${engine}.large.${ranks} RANKS ${ranks} LABELS gpu
                           COMMAND cuda_large ${engine})
    endforeach()
endforeach()

# They run only under WEFFT_TEST_HUGE=1, side by side, since checking the results takes minutes.
foreach(name bytes_on_one_rank elements_on_one_rank more_elements_on_one_rank block_of_a_transform
             block_of_a_transpose)
    set(ranks 1)
    if(name MATCHES block)
        set(ranks 2)
    endif()
    wefft_add_mpi_test(NAME cuda.huge.${name} RANKS ${ranks} LABELS gpu
                       COMMAND wefft_suite huge.${name} --platform cuda)
    set_tests_properties(cuda.huge.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "out of memory")
endforeach()
# Each of these may pin 18 GB of the host's memory.
set_tests_properties(cuda.huge.block_of_a_transform cuda.huge.block_of_a_transpose PROPERTIES
                     RESOURCE_LOCK pinned_memory)

add_cuda_program(held_stream ${PROJECT_SOURCE_DIR}/cli/known_field.c)
wefft_add_mpi_test(NAME cuda.held_stream.ipc RANKS 4 LABELS gpu COMMAND cuda_held_stream ipc)
wefft_add_mpi_test(NAME cuda.held_stream.alone RANKS 1 LABELS gpu COMMAND cuda_held_stream auto)
if("WF_HAVE_NCCL=1" IN_LIST definitions)
    wefft_add_mpi_test(NAME cuda.held_stream.nccl RANKS 4 LABELS gpu
                       COMMAND ${PROJECT_SOURCE_DIR}/tests/gpu_libraries/nccl_hosts.sh 4
                               $<TARGET_FILE:cuda_held_stream> nccl)
endif()

add_cuda_program(replays ${PROJECT_SOURCE_DIR}/cli/known_field.c)
wefft_add_mpi_test(NAME cuda.replays RANKS 1 LABELS gpu COMMAND cuda_replays)

add_cuda_program(launch_shapes)
wefft_add_mpi_test(NAME cuda.launch_shapes RANKS 1 LABELS gpu COMMAND cuda_launch_shapes)
add_cuda_program(shape_times)

if(NOT EXISTS ${WEFFT_CUDA_INCLUDE_DIR}/nvtx3/nvToolsExt.h)
    add_test(NAME cuda.ranges COMMAND sh -c "echo 'skipped: built without NVTX'; exit 77")
    set_tests_properties(cuda.ranges PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()
add_library(nvtx_recorder SHARED nvtx_recorder.c)
target_include_directories(nvtx_recorder SYSTEM PRIVATE ${WEFFT_CUDA_INCLUDE_DIR})
add_cuda_program(ranges ${PROJECT_SOURCE_DIR}/cli/known_field.c)
target_link_libraries(cuda_ranges PRIVATE nvtx_recorder)
set(injection NVTX_INJECTION64_PATH=$<TARGET_FILE:nvtx_recorder>)
add_test(NAME cuda.ranges COMMAND cuda_ranges)
set_tests_properties(cuda.ranges PROPERTIES ENVIRONMENT ${injection})
wefft_add_mpi_test(NAME cuda.ranges.plans RANKS 4 LABELS gpu ENVIRONMENT ${injection}
                   COMMAND cuda_ranges plans)
