# The examples check their own results against published values.

foreach(class S W A)
    foreach(ranks 1 2 4)
        wefft_add_mpi_test(NAME nas_ft.${class}.host.${ranks} RANKS ${ranks}
                           COMMAND nas_ft ${class} host)
        wefft_add_mpi_test(NAME nas_ft.${class}.cuda.${ranks} RANKS ${ranks} LABELS gpu
                           COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/needs_gpu.sh
                                   $<TARGET_FILE:nas_ft> ${class} cuda)
    endforeach()
endforeach()
wefft_add_mpi_test(NAME nas_ft.W.host.7 RANKS 7 COMMAND nas_ft W host)

# `make demo`. It lives here to be launched as the tests are: as root too, and on any cores.
add_custom_target(demo
    COMMAND ${CMAKE_COMMAND} -E env ${WEFFT_TEST_ENVIRONMENT}
            sh -c [[exec "$@" "$WEFFT_DEMO_RANKS" "$0" A]] $<TARGET_FILE:nas_ft>
            ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG}
    DEPENDS nas_ft USES_TERMINAL VERBATIM)
