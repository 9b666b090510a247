# Installs Wefft, moves the prefix, and uses it as another project would.

foreach(way cmake cmake-cxx pkg-config)
    add_test(NAME install.${way}
             COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/use_moved_prefix.sh ${way} ${PROJECT_BINARY_DIR}
                     ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG})
    set(environment ${WEFFT_TEST_ENVIRONMENT} "CMAKE=${CMAKE_COMMAND}" "CC=${CMAKE_C_COMPILER}"
                    "CFLAGS=${CMAKE_C_FLAGS}" "CXXFLAGS=${CMAKE_C_FLAGS}")
    set_tests_properties(install.${way} PROPERTIES ENVIRONMENT "${environment}"
                         RESOURCE_LOCK install_manifest SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
