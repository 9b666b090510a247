# The Fortran module and its example.

if(NOT TARGET wefft_fortran)
    add_test(NAME fortran.not_built COMMAND sh -c "echo 'the module was not built'; exit 77")
    set_tests_properties(fortran.not_built PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()

add_executable(fortran_tests main.f90 harness.f90 transforms.f90 layouts.f90 solvers.f90 faults.f90
               files.f90 local_plans.f90)
target_link_libraries(fortran_tests PRIVATE wefft::fortran)
wefft_check_fortran(fortran_tests)
target_compile_options(fortran_tests PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-O0 -fcheck=bounds>)

foreach(ranks 1 3 4)
    wefft_add_mpi_test(NAME fortran.host.${ranks} RANKS ${ranks} TIMEOUT 120
                       COMMAND fortran_tests host)
endforeach()
wefft_add_mpi_test(NAME fortran.cuda.2 RANKS 2 LABELS gpu COMMAND fortran_tests cuda)
foreach(ranks 1 4)
    wefft_add_mpi_test(NAME fortran.compact_pencils.${ranks} RANKS ${ranks} COMMAND compact_pencils)
endforeach()

wefft_add_mpi_test(NAME fortran.stop RANKS 3 TIMEOUT 60 COMMAND fortran_tests stop)
set_tests_properties(fortran.stop PROPERTIES
                     PASS_REGULAR_EXPRESSION "wefft: rank 2: the input has the shape \\(4, 5, 1\\)"
                     FAIL_REGULAR_EXPRESSION "went on")

# Arguments that would reach the library as copies must not compile.
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    add_test(NAME fortran.copies
             COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/refuses_copies.sh ${CMAKE_Fortran_COMPILER}
                     $<TARGET_PROPERTY:wefft_fortran,Fortran_MODULE_DIRECTORY>)
endif()
