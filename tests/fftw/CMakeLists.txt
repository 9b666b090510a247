# The tests of libwefft_fftw: programs that know only FFTW's headers.

function(skip_fftw_tests reason)
    foreach(name IN LISTS ARGN)
        add_test(NAME fftw.${name} COMMAND sh -c "echo 'skipped: ${reason}'; exit 77")
        set_tests_properties(fftw.${name} PROPERTIES SKIP_RETURN_CODE 77)
    endforeach()
endfunction()

find_path(WEFFT_FFTW_MPI_HEADERS fftw3-mpi.h HINTS ENV FFTW_ROOT PATH_SUFFIXES include)
set(found ${WEFFT_FFTW_MPI_HEADERS})
foreach(name fftw3 fftw3f fftw3l fftw3_threads fftw3_mpi fftw3f_mpi fftw3l_mpi)
    find_library(WEFFT_TEST_${name} ${name} HINTS ENV FFTW_ROOT PATH_SUFFIXES lib lib64)
    set(${name} ${WEFFT_TEST_${name}})
    list(APPEND found ${${name}})
endforeach()
if(NOT WEFFT_WITH_FFTW OR found MATCHES "NOTFOUND|\\.a(;|$)")
    skip_fftw_tests("FFTW-MPI is not installed as shared libraries" programs)
    return()
endif()
include_directories(SYSTEM ${WEFFT_FFTW_MPI_HEADERS})
link_libraries(m)
set(quick_start OMPI_MCA_pml=ob1)

# ---- Linked ahead of the serial FFTW, which works with every MPI ----

add_library(fftw_program OBJECT calls.c draw.c programs.c values.c)
add_library(fftwf_program OBJECT calls.c)
target_compile_definitions(fftw_program PRIVATE IS_SINGLE=0)
target_compile_definitions(fftwf_program PRIVATE IS_SINGLE=1)
target_link_libraries(fftw_program PUBLIC MPI::MPI_C)
target_link_libraries(fftwf_program PUBLIC MPI::MPI_C)

add_executable(fftw_linked)
target_link_libraries(fftw_linked PRIVATE fftw_program fftwf_program wefft::fftw ${fftw3} ${fftw3f})
wefft_add_mpi_test(NAME fftw.linked RANKS 3 ENVIRONMENT ${quick_start} WEFFT_OPTIONS=memory=low
                   COMMAND fftw_linked 1000 30)

add_executable(fftw_behaviour behaviour.c)
target_link_libraries(fftw_behaviour PRIVATE wefft::fftw ${fftw3_threads} ${fftw3} Threads::Threads)
set(environment ${quick_start} ${WEFFT_PLANS_OUTLIVE_MPI})
wefft_add_mpi_test(NAME fftw.calls RANKS 3 ENVIRONMENT ${environment}
                   COMMAND fftw_behaviour single planning_leaves_arrays_alone refusals
                           other_placement inquiries wisdom_travels threads_follow one_workspace
                           destroyed_out_of_step equal_plans large_plans_out_of_place)
wefft_add_mpi_test(NAME fftw.threads RANKS 2 ENVIRONMENT ${environment}
                   COMMAND fftw_behaviour multiple threads_follow concurrent_runs
                           destroyed_out_of_step)

function(expect_message test pattern)
    wefft_add_mpi_test(NAME fftw.${test} RANKS 2 ENVIRONMENT ${environment}
                       COMMAND fftw_behaviour single ${test})
    set_tests_properties(fftw.${test} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}"
                                                 FAIL_REGULAR_EXPRESSION "has returned")
endfunction()
expect_message(failed_run "wefft: fftw_mpi dft 8x8x8[^\n]*overlap")
expect_message(null_plan "wefft: fftw_execute: the plan is NULL")
expect_message(late_run "wefft: fftw_mpi dft 8x8[^\n]*MPI has been finalised")
expect_message(failed_planning "wefft: cannot serve fftw_mpi dft 12x12[^\n]*colour")

# ---- Beside the real FFTW-MPI, which has to be built for this MPI ----

find_package(Python3 QUIET COMPONENTS Interpreter)
list(GET MPI_C_LIBRARIES 0 mpi_library)
get_filename_component(mpi_library ${mpi_library} NAME_WE)
file(STRINGS ${fftw3_mpi} needs_this_mpi REGEX "^${mpi_library}\\.so")
if(NOT needs_this_mpi OR NOT Python3_FOUND)
    skip_fftw_tests("FFTW-MPI is built for another MPI, or there is no Python" programs mpb)
    return()
endif()

# compare_with_fftw(name tolerance ranks program argument...)
function(compare_with_fftw name tolerance ranks)
    add_test(NAME fftw.${name}
             COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
                     $<TARGET_FILE:wefft_fftw> ${tolerance}
                     ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG} ${ranks} -- ${ARGN})
    set_tests_properties(fftw.${name} PROPERTIES TIMEOUT 600
                         ENVIRONMENT "${WEFFT_TEST_ENVIRONMENT};${quick_start}")
endfunction()

set(real_fftw ${fftw3_mpi} ${fftw3f_mpi} ${fftw3} ${fftw3f})
add_executable(fftw_programs)
target_link_libraries(fftw_programs PRIVATE fftw_program fftwf_program ${real_fftw})
compare_with_fftw(programs 0 9 $<TARGET_FILE:fftw_programs> 1 25)

if(TARGET wefft_fortran)
    find_package(MPI REQUIRED QUIET COMPONENTS Fortran)
    function(compare_fortran X real_kind tolerance ranks seed)
        configure_file(programs.f90.in ${X}_programs.f90 @ONLY)
        add_executable(${X}_fortran_programs ${X}_programs.f90)
        target_include_directories(${X}_fortran_programs PRIVATE ${WEFFT_FFTW_MPI_HEADERS})
        target_compile_options(${X}_fortran_programs PRIVATE -O0)
        target_link_libraries(${X}_fortran_programs PRIVATE ${real_fftw} MPI::MPI_Fortran)
        compare_with_fftw(fortran.${real_kind} ${tolerance} ${ranks}
                          $<TARGET_FILE:${X}_fortran_programs> ${seed} 30)
    endfunction()
    compare_fortran(fftw C_DOUBLE 1e-13 3 1)
    compare_fortran(fftwf C_FLOAT 1e-5 4 100)
else()
    skip_fftw_tests("there is no Fortran compiler" fortran)
endif()

add_executable(fftw_load_plugin load_plugin.c)
target_link_libraries(fftw_load_plugin PRIVATE ${CMAKE_DL_LIBS})
set(others ${fftw3l_mpi} ${fftw3_threads} ${fftw3l} ${fftw3} MPI::MPI_C)
add_library(fftw_mixed MODULE mixed.c)
add_library(fftw_mixed_linked MODULE mixed.c)
target_link_libraries(fftw_mixed PRIVATE ${fftw3_mpi} ${others})
target_link_libraries(fftw_mixed_linked PRIVATE wefft::fftw ${others})
add_test(NAME fftw.mixed
         COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/mixed.sh $<TARGET_FILE:wefft_fftw>
                 $<TARGET_FILE:fftw_load_plugin> $<TARGET_FILE:fftw_mixed>
                 $<TARGET_FILE:fftw_mixed_linked> ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG} 2)
set_tests_properties(fftw.mixed PROPERTIES ENVIRONMENT "${WEFFT_TEST_ENVIRONMENT};${quick_start}")

# The photonic band solver MPB, as installed. Its mpbi takes real transforms.
foreach(program mpb mpbi)
    find_program(WEFFT_TEST_${program} ${program}-mpi)
    if(NOT WEFFT_TEST_${program})
        skip_fftw_tests("${program}-mpi is not installed" ${program})
        continue()
    endif()
    set(crystal ${CMAKE_CURRENT_SOURCE_DIR}/crystal.ctl)
    compare_with_fftw(${program}.2d 2e-6 3 ${WEFFT_TEST_${program}} flat?=true ${crystal})
    compare_with_fftw(${program}.3d 2e-6 2 ${WEFFT_TEST_${program}} ${crystal})
    set_property(TEST fftw.${program}.2d fftw.${program}.3d APPEND PROPERTY ENVIRONMENT
                 COMPARED=freqs: GUILE_AUTO_COMPILE=0)
endforeach()
