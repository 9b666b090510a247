# The Python package, under pytest. The fixture python_package builds it against this build's
# library, and makes WEFFT_PYTHON_RUNNER: a Python that has it, or else exits with 77.
set(folder ${CMAKE_CURRENT_BINARY_DIR})
set(runner ${folder}/python)
set(WEFFT_PYTHON_RUNNER ${runner} PARENT_SCOPE)
# Likewise, the fixture python_torch makes one that has PyTorch too.
set(torch_runner ${folder}/python-torch)
set(WEFFT_TORCH_RUNNER ${torch_runner} PARENT_SCOPE)
export(TARGETS wefft NAMESPACE wefft:: FILE ${folder}/library.cmake)

# mpi4py's wheels serve several MPIs, and would take the first that they find.
set(libmpi ${MPI_C_LIBRARIES})
list(FILTER libmpi INCLUDE REGEX "/libmpi(ch)?\\.so")
list(JOIN libmpi ":" libmpi)

add_test(NAME python.prepare
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prepare ${folder} "${libmpi}" ${CMAKE_COMMAND}
                 -G ${CMAKE_GENERATOR} -DMPI_C_COMPILER=${MPI_C_COMPILER}
                 -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DWEFFT_WERROR=${WEFFT_WERROR})
set_tests_properties(python.prepare PROPERTIES FIXTURES_SETUP python_package SKIP_RETURN_CODE 77
                                               TIMEOUT 900)
add_test(NAME python.prepare_torch COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prepare_torch ${folder})
set_tests_properties(python.prepare_torch PROPERTIES FIXTURES_SETUP python_torch TIMEOUT 900
                     FIXTURES_REQUIRED python_package SKIP_RETURN_CODE 77)

# Open MPI would spend most of each short run in probing for networks.
set(environment OMPI_MCA_pml=ob1 OPENBLAS_NUM_THREADS=1)
# Plugins that happen to be installed would run under -W error too.
list(APPEND environment PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
set(arguments -m pytest -q -rs -p no:cacheprovider -W error)
set(pytest ${runner} ${arguments})
set(tests ${CMAKE_CURRENT_SOURCE_DIR})

foreach(ranks 1 3)
    wefft_add_mpi_test(NAME python.on_${ranks} RANKS ${ranks} TIMEOUT 180 ENVIRONMENT ${environment}
                       COMMAND ${pytest} ${tests} --ignore ${tests}/test_gpu.py
                               --ignore ${tests}/test_processes.py --ignore ${tests}/test_dtfft.py
                               --ignore ${tests}/test_fft.py --ignore ${tests}/test_torch.py)
endforeach()

foreach(library cupy torch)
    wefft_add_mpi_test(NAME python.${library} RANKS 2 LABELS gpu
                       ENVIRONMENT ${environment} WEFFT_ARRAYS=${library}
                       COMMAND ${pytest} ${tests}/test_gpu.py)
endforeach()

wefft_add_mpi_test(NAME python.dtfft RANKS 2 TIMEOUT 180 ENVIRONMENT ${environment}
                   COMMAND ${pytest} ${tests}/test_dtfft.py)
wefft_add_mpi_test(NAME python.dtfft.cupy RANKS 2 LABELS gpu
                   ENVIRONMENT ${environment} WEFFT_ARRAYS=cupy
                   COMMAND ${pytest} ${tests}/test_dtfft.py)
set_tests_properties(python.dtfft python.dtfft.cupy PROPERTIES FIXTURES_REQUIRED python_package)

# add_gradient_test(name selection argument-of-wefft_add_mpi_test...)
function(add_gradient_test name selection)
    wefft_add_mpi_test(NAME ${name} ${ARGN} ENVIRONMENT ${environment} OMP_NUM_THREADS=1
                       COMMAND ${torch_runner} ${arguments} ${tests}/test_torch.py -k ${selection})
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED python_torch)
endfunction()
# The random problems have every kind too. On a GPU, each problem takes a second to compile.
add_gradient_test(python.gradients_on_1 "test" RANKS 1)
add_gradient_test(python.gradients_on_3 "not every_kind" RANKS 3)
add_gradient_test(python.gradients_on_gpu "not every_kind and not random" RANKS 2 LABELS gpu
                  ENVIRONMENT WEFFT_DEVICE=cuda)

add_test(NAME python.fft COMMAND ${pytest} ${tests}/test_fft.py)
set_tests_properties(python.fft PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300
                                           ENVIRONMENT "${environment}")

add_test(NAME python.processes COMMAND ${pytest} ${tests}/test_processes.py)
string(JOIN " " launcher ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG})
set_tests_properties(python.processes PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 ENVIRONMENT
                     "${WEFFT_TEST_ENVIRONMENT};${environment};WEFFT_LAUNCHER=${launcher}")

set_tests_properties(python.on_1 python.on_3 python.cupy python.torch python.fft python.processes
                     PROPERTIES FIXTURES_REQUIRED python_package)
