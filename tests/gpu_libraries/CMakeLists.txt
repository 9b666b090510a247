# Tests of the transports on NCCL, NVSHMEM and cuFFTMp. Each skips where its library is missing.
target_sources(wefft_suite PRIVATE cases.c)
get_target_property(definitions wefft_objects COMPILE_DEFINITIONS)

function(add_skipped_test name reason)
    add_test(NAME cuda.${name} COMMAND sh -c "echo 'skipped: ${reason}'; exit 77")
    set_tests_properties(cuda.${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
endfunction()

# add_library_test(name ranks options [TESTS test...] [ENVIRONMENT name=value...] [LIBRARIES folder]
#                  [FAULTS test])
# FAULTS runs a test of wefft_faults in place of the suite; the options say which transport it takes.
function(add_library_test name ranks options)
    cmake_parse_arguments(PARSE_ARGV 3 test "" "LIBRARIES;FAULTS" "TESTS;ENVIRONMENT")
    set(command $<TARGET_FILE:wefft_suite> ${test_TESTS} --platform cuda)
    if(test_FAULTS)
        set(command $<TARGET_FILE:wefft_faults> ${test_FAULTS})
    elseif(options)
        list(APPEND command -o ${options})
    endif()
    if(options MATCHES nccl)
        list(PREPEND command ${CMAKE_CURRENT_SOURCE_DIR}/nccl_hosts.sh ${ranks})
    endif()
    if(test_LIBRARIES)
        list(PREPEND command sh -c
             "LD_LIBRARY_PATH=\$0\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH} exec \"\$@\""
             ${CMAKE_CURRENT_BINARY_DIR}/${test_LIBRARIES})
    endif()
    wefft_add_mpi_test(NAME cuda.${name} RANKS ${ranks} LABELS gpu
                       ENVIRONMENT ${test_ENVIRONMENT} COMMAND ${command})
    # Two NVSHMEM jobs that each share a GPU would use one file in /dev/shm. They take turns,
    # so the cost starts them before all other tests.
    if(options MATCHES "nvshmem|cufftmp")
        set_tests_properties(cuda.${name} PROPERTIES RESOURCE_LOCK nvshmem COST 1000)
    endif()
endfunction()

set(boxes gpu_libraries.one_to_eight_axes gpu_libraries.random_boxes)

# What each of the three must pass. Further arguments are those of add_library_test.
function(add_transport_tests name transport)
    add_library_test(${name}.2 2 transport=${transport} ${ARGN}
                     TESTS gpu_libraries.begin_lasting_plan transports ${WEFFT_RANDOM_ON_2}
                           gpu_libraries.too_much_memory gpu_libraries.end_lasting_plan
                           lifetime.destroy_after_finalize)
    add_library_test(${name}.4 4 transport=${transport} ${ARGN}
                     TESTS gpu_libraries.begin_lasting_plan transports ${WEFFT_RANDOM_ON_4}
                           ${boxes} gpu_libraries.end_lasting_plan)
    add_library_test(${name}.chunks 4 "transport=${transport} chunks=3 buffers=library" ${ARGN}
                     TESTS communicators.plans_on_other_grids gpu_libraries.begin_lasting_plan
                           memory.runs_back_to_back gpu_libraries.end_lasting_plan)
endfunction()

# A library that the tests put in the place of `stem`, in a folder of its own.
function(add_stand_in folder stem version source)
    set(target ${folder}_${stem})
    add_library(${target} SHARED ${source})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${stem} SOVERSION ${version}
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endfunction()

if("WF_HAVE_NCCL=1" IN_LIST definitions)
    add_transport_tests(nccl nccl)
    add_library_test(nccl.allocations 2 transport=nccl FAULTS gpu_transports.nccl)
    add_library_test(nccl.kernel_fault 2 transport=nccl FAULTS kernel_faults.nccl)
    add_library_test(nccl.workspaces 2 transport=nccl TESTS gpu_libraries.unlike_workspaces)
    add_library_test(nccl.shared_gpu 2 "" TESTS gpu_libraries.nccl_on_a_shared_gpu
                     ENVIRONMENT CUDA_VISIBLE_DEVICES=0 NCCL_MULTI_RANK_GPU_ENABLE=0)
else()
    add_skipped_test(nccl "built without NCCL")
endif()

if("WF_HAVE_NVSHMEM=1" IN_LIST definitions)
    add_transport_tests(nvshmem nvshmem)
    add_library_test(nvshmem.allocations 2 transport=nvshmem FAULTS gpu_transports.nvshmem)
    add_library_test(nvshmem.full_gpu 2 transport=nvshmem FAULTS full_gpu.nvshmem_start)
    set_tests_properties(cuda.nvshmem.full_gpu PROPERTIES RUN_SERIAL TRUE)
    add_library_test(nvshmem.sets 4 transport=nvshmem TESTS gpu_libraries.one_set_of_pes)
    add_library_test(nvshmem.fixed_heap 2 transport=nvshmem TESTS gpu_libraries.fixed_heap
                     ENVIRONMENT NVSHMEM_DISABLE_CUDA_VMM=1 NVSHMEM_SYMMETRIC_SIZE=64M)
else()
    add_skipped_test(nvshmem "built without NVSHMEM")
endif()

if(NOT "WF_HAVE_CUFFTMP=1" IN_LIST definitions)
    add_skipped_test(cufftmp "built without cuFFTMp")
    return()
endif()
add_transport_tests(cufftmp cufftmp)

add_executable(cufftmp_folding folding.c)
target_link_libraries(cufftmp_folding PRIVATE wefft_internals)
target_include_directories(cufftmp_folding SYSTEM PRIVATE ${WEFFT_CUDA_INCLUDE_DIR})
add_test(NAME cuda.cufftmp.folding COMMAND cufftmp_folding)

file(STRINGS ${WEFFT_CUFFTMP_INCLUDE_DIR}/cufft.h line REGEX "#define CUFFT_VER_MAJOR ")
string(REGEX MATCH "[0-9]+" cufftmp_version "${line}")

if("WF_HAVE_NCCL=1" IN_LIST definitions)
    add_stand_in(old nccl 2 old_library.c)
    add_stand_in(old nvshmem_host 3 old_library.c)
    add_library_test(old_libraries 2 "" LIBRARIES old TESTS gpu_libraries.old_libraries)
endif()

find_library(WEFFT_TEST_NVSHMEM NAMES nvshmem_host libnvshmem_host.so.3
             HINTS ${WEFFT_NVSHMEM_INCLUDE_DIR}/.. PATH_SUFFIXES lib lib64)
if(NOT WEFFT_TEST_NVSHMEM)
    add_skipped_test(cufftmp_stand_in "the stand-in needs the NVSHMEM library")
    return()
endif()
foreach(form current older)
    add_stand_in(${form} cufftMp ${cufftmp_version} cufftmp_stand_in.c)
    target_compile_definitions(${form}_cufftMp PRIVATE OLDER_FORM=$<STREQUAL:${form},older>)
    target_include_directories(${form}_cufftMp PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_include_directories(${form}_cufftMp SYSTEM PRIVATE ${WEFFT_CUDA_INCLUDE_DIR}
                               ${WEFFT_NVSHMEM_INCLUDE_DIR} ${WEFFT_CUFFTMP_INCLUDE_DIR})
    target_link_libraries(${form}_cufftMp PRIVATE ${WEFFT_TEST_NVSHMEM})
endforeach()
add_transport_tests(cufftmp_current_stand_in cufftmp LIBRARIES current)
add_library_test(cufftmp_older_stand_in.allocations 2 transport=cufftmp LIBRARIES older
                 FAULTS gpu_transports.cufftmp)
# The forms differ only in the call that describes the boxes.
add_library_test(cufftmp_older_stand_in.2 2 transport=cufftmp LIBRARIES older
                 TESTS gpu_libraries.begin_lasting_plan transports gpu_libraries.end_lasting_plan)
add_library_test(cufftmp_older_stand_in.4 4 transport=cufftmp LIBRARIES older
                 TESTS gpu_libraries.begin_lasting_plan ${boxes} gpu_libraries.end_lasting_plan)
add_library_test(cufftmp.refusal 4 transport=cufftmp LIBRARIES current
                 TESTS gpu_libraries.boxes_that_do_not_fold)
