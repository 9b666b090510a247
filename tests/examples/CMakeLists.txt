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

# With 2x3x2 cells, some ranks have none.
foreach(case 32:1 32:4 33x40x25:3 17x30x31:6 2x3x2:7)
    string(REPLACE ":" ";" case ${case})
    list(POP_FRONT case cells ranks)
    foreach(program channel_cosine channel_tridiagonal)
        wefft_add_mpi_test(NAME ${program}.${cells}.host.${ranks} RANKS ${ranks}
                           COMMAND ${program} ${cells})
    endforeach()
    wefft_add_mpi_test(NAME channel_cosine.${cells}.cuda.${ranks} RANKS ${ranks} LABELS gpu
                       COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/needs_gpu.sh
                               $<TARGET_FILE:channel_cosine> ${cells} cuda)
endforeach()
wefft_add_mpi_test(NAME channel_tridiagonal.threads RANKS 2 ENVIRONMENT WEFFT_OPTIONS=threads=3
                   COMMAND channel_tridiagonal 96x64x80)

# On 13 ranks, a brick is thinner than the halo.
foreach(mesh 64 61x67x59)
    foreach(ranks 1 3 8 13)
        wefft_add_mpi_test(NAME ewald.${mesh}.${ranks} RANKS ${ranks} COMMAND ewald ${mesh})
    endforeach()
endforeach()

wefft_add_mpi_test(NAME free_space.host.1 RANKS 1 COMMAND free_space)
wefft_add_mpi_test(NAME free_space.host.3 RANKS 3 COMMAND free_space 45x50x47)
wefft_add_mpi_test(NAME free_space.cuda.2 RANKS 2 LABELS gpu
                   COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/needs_gpu.sh $<TARGET_FILE:free_space>
                           45x50x47 cuda)

add_executable(wall_table wall_table.c)
target_link_libraries(wall_table PRIVATE wefft::wefft m)
wefft_add_mpi_test(NAME examples.wall_table RANKS 1
                   COMMAND wall_table ${PROJECT_SOURCE_DIR}/docs/examples.md)

# The arguments after the time are the energy and its tolerance, then the enstrophy and its.
function(add_vortex_test program modes ranks time)
    set(name ${program}.${modes}.${ranks})
    add_test(NAME ${name}
             COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/ends_at.sh ${time} ${ARGN} ${WEFFT_MPIEXEC}
                     ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${modes} ${time})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${WEFFT_TEST_ENVIRONMENT}" TIMEOUT 600)
endfunction()

# From spectralDNS's regression test, and at time 1 from Xcompact3d's table for 512^3.
foreach(case 16:1 16:5 32:2 17x19x23:1 17x19x23:6)
    string(REPLACE ":" ";" case ${case})
    add_vortex_test(taylor_green ${case} 0.1 0.124953117517 1e-11 0.375249930801 1e-9)
endforeach()
add_vortex_test(taylor_green_single 17x19x23 3 0.1 0.124953117517 1e-7 0.375249930801 1e-6)
add_vortex_test(taylor_green 64 2 1 0.124515267346 1e-10 0.415054960339 1e-10)

foreach(ranks 1 2)
    add_test(NAME taylor_green.cuda.${ranks}
             COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/needs_gpu.sh
                     sh ${CMAKE_CURRENT_SOURCE_DIR}/ends_at.sh
                     0.1 0.124953117517 1e-11 0.375249930801 1e-9
                     ${PROJECT_SOURCE_DIR}/tests/launch/with_gpu.sh ${WEFFT_MPIEXEC}
                     ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:taylor_green> 17x19x23 0.1 cuda)
    set_tests_properties(taylor_green.cuda.${ranks} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77
                         ENVIRONMENT "${WEFFT_TEST_ENVIRONMENT}" TIMEOUT 600)
endforeach()

set(examples ${PROJECT_SOURCE_DIR}/examples)
set(environment OMPI_MCA_pml=ob1 OMP_NUM_THREADS=1)
wefft_add_mpi_test(NAME heat_fit RANKS 2 ENVIRONMENT ${environment}
                   COMMAND ${WEFFT_TORCH_RUNNER} ${examples}/heat_fit.py)
wefft_add_mpi_test(NAME random_field.plot RANKS 1 ENVIRONMENT ${environment}
                   COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/plots.sh ${WEFFT_TORCH_RUNNER}
                           ${examples}/random_field.py --points 16)
set_tests_properties(heat_fit random_field.plot PROPERTIES FIXTURES_REQUIRED python_torch)

string(JOIN " " launcher ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG})
add_test(NAME random_field COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/same_output.sh ${launcher}
                                   ${WEFFT_PYTHON_RUNNER} ${examples}/random_field.py --points 50)
set_tests_properties(random_field PROPERTIES FIXTURES_REQUIRED python_package SKIP_RETURN_CODE 77
                     ENVIRONMENT "${WEFFT_TEST_ENVIRONMENT};${environment}" TIMEOUT 300)

# The Python that has PyTorch has Matplotlib too.
set(restart -B ${CMAKE_CURRENT_SOURCE_DIR}/restart_vortex.py)
add_test(NAME taylor_green.python
         COMMAND ${WEFFT_TORCH_RUNNER} ${restart} host ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG})
add_test(NAME taylor_green.cupy
         COMMAND ${PROJECT_SOURCE_DIR}/tests/launch/with_gpu.sh ${WEFFT_PYTHON_RUNNER} ${restart} cuda
                 ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG})
set_tests_properties(taylor_green.python PROPERTIES FIXTURES_REQUIRED python_torch)
set_tests_properties(taylor_green.cupy PROPERTIES FIXTURES_REQUIRED python_package LABELS gpu)
set_tests_properties(taylor_green.python taylor_green.cupy PROPERTIES SKIP_RETURN_CODE 77
                     ENVIRONMENT "${WEFFT_TEST_ENVIRONMENT};${environment}" TIMEOUT 300)

# `make demo`. It lives here to be launched as the tests are: as root too, and on any cores.
add_custom_target(demo
    COMMAND ${CMAKE_COMMAND} -E env ${WEFFT_TEST_ENVIRONMENT}
            sh -c [[exec "$@" "$WEFFT_DEMO_RANKS" "$0" A]] $<TARGET_FILE:nas_ft>
            ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG}
    DEPENDS nas_ft USES_TERMINAL VERBATIM)
