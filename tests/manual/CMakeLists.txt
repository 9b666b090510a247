# The code and text of the manual, and what users of release 0.1.0 have.
# programs.py says how a page marks its blocks.

if(NOT WEFFT_PYTHON)
    add_test(NAME manual.not_run COMMAND sh -c "echo 'skipped: no Python with NumPy'; exit 77")
    set_tests_properties(manual.not_run PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()

add_test(NAME manual.text COMMAND ${WEFFT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_text.py)

# The programs are compiled as the manual says: by pkg-config, against an installed copy of this build.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME manual.install COMMAND ${CMAKE_COMMAND} -E env --unset=DESTDIR
                                     ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties(manual.install PROPERTIES FIXTURES_SETUP manual_prefix)

# Open MPI would spend most of each short run in probing for networks.
include(GNUInstallDirs)
set(environment ${WEFFT_TEST_ENVIRONMENT} OMPI_MCA_pml=ob1 OPENBLAS_NUM_THREADS=1
                PKG_CONFIG_PATH=${prefix}/${CMAKE_INSTALL_LIBDIR}/pkgconfig)
string(JOIN " " launcher ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG})

# add_manual_test(name fixture python argument-of-run_code.py...)
function(add_manual_test name fixture python)
    add_test(NAME ${name} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/run_code.py
                                  --launcher ${launcher} ${ARGN})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77
                                            FIXTURES_REQUIRED ${fixture} TIMEOUT 600)
endfunction()

# add_language_tests(prefix argument-of-run_code.py...)
function(add_language_tests prefix)
    add_manual_test(${prefix}.c manual_prefix ${WEFFT_PYTHON} c --compiler ${compiler} ${ARGN})
    add_manual_test(${prefix}.python python_package ${WEFFT_PYTHON_RUNNER} python ${ARGN})
    if(TARGET wefft_fortran)
        add_manual_test(${prefix}.fortran manual_prefix ${WEFFT_PYTHON} fortran
                        --compiler "${CMAKE_Fortran_COMPILER} ${CMAKE_Fortran_FLAGS}" ${ARGN})
    else()
        add_test(NAME ${prefix}.fortran COMMAND sh -c "echo 'skipped: no Fortran module'; exit 77")
        set_tests_properties(${prefix}.fortran PROPERTIES SKIP_RETURN_CODE 77)
    endif()
endfunction()

set(compiler "${CMAKE_C_COMPILER} ${CMAKE_C_FLAGS}")
add_language_tests(manual)
add_manual_test(manual.torch python_torch ${WEFFT_TORCH_RUNNER} python --torch)
if(CMAKE_CXX_COMPILER)
    add_manual_test(manual.cpp manual_prefix ${WEFFT_PYTHON} cpp --compiler
                    "${CMAKE_CXX_COMPILER} ${CMAKE_C_FLAGS} -std=c++17 -Wextra -pedantic")
else()
    add_test(NAME manual.cpp COMMAND sh -c "echo 'skipped: no C++ compiler'; exit 77")
    set_tests_properties(manual.cpp PROPERTIES SKIP_RETURN_CODE 77)
endif()
add_manual_test(manual.gpu manual_prefix ${WEFFT_PYTHON} c --compiler ${compiler} --gpu)
set_tests_properties(manual.gpu PROPERTIES LABELS gpu)

add_language_tests(release --page ${PROJECT_SOURCE_DIR}/tests/release_0.1.0/programs.md)
add_test(NAME release.files
         COMMAND ${WEFFT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_release.py
                 $<TARGET_FILE:wefft_command> ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG})
set_tests_properties(release.files PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
