# Uses Wefft as other projects would: from a prefix that was moved, and from each kind of package.

set(environment ${WEFFT_TEST_ENVIRONMENT} "CMAKE=${CMAKE_COMMAND}" "CC=${CMAKE_C_COMPILER}"
                "CFLAGS=${CMAKE_C_FLAGS}" "CXXFLAGS=${CMAKE_C_FLAGS}")
set(settings -DWEFFT_WERROR=${WEFFT_WERROR} -DMPI_C_COMPILER=${MPI_C_COMPILER})
if(TARGET wefft_fortran)
    list(APPEND environment "FC=${CMAKE_Fortran_COMPILER}" "FFLAGS=${CMAKE_Fortran_FLAGS}")
    list(APPEND settings -DMPI_Fortran_COMPILER=${MPI_Fortran_COMPILER})
else()
    list(APPEND environment FC=)
endif()
string(JOIN " " launcher ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG} 2)
list(JOIN settings " " settings)
list(APPEND environment "ON_TWO_RANKS=${launcher}" "SETTINGS=${settings}")

# Never built: it gives the linter these files' flags.
add_library(install_consumers OBJECT EXCLUDE_FROM_ALL consumer/consumer.c consumer/dtfft_consumer.c
            consumer/fftw_consumer.c)
target_link_libraries(install_consumers PRIVATE wefft::wefft wefft::dtfft)

foreach(way exports cmake.C cmake.CXX cmake.Fortran cmake.dtfft cmake.fftw
            pkg-config.C pkg-config.CXX pkg-config.Fortran pkg-config.dtfft pkg-config.fftw dtfft_project)
    add_test(NAME install.${way}
             COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/use_moved_prefix.sh ${PROJECT_BINARY_DIR} ${way})
    set_tests_properties(install.${way} PROPERTIES ENVIRONMENT "${environment}"
                         RESOURCE_LOCK install_manifest SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()

# These build all of Wefft again, so they run only under `ctest -C packages`: `make test-packages`.
foreach(way tarball.shared tarball.static git.C git.Fortran git.unsafe_flags python.wheel python.git)
    add_test(NAME packages.${way} CONFIGURATIONS packages
             COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/use_package.sh ${way})
    set_tests_properties(packages.${way} PROPERTIES ENVIRONMENT "${environment}" LABELS packages
                         RUN_SERIAL ON SKIP_RETURN_CODE 77 TIMEOUT 900)
endforeach()
