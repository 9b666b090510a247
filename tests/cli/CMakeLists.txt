# The command against NumPy. The first python3 on the PATH need not be the one that has it.

string(REPLACE ":" ";" folders "$ENV{PATH}:/usr/bin")
foreach(folder IN LISTS folders)
    if(NOT WEFFT_PYTHON AND EXISTS "${folder}/python3")
        execute_process(COMMAND "${folder}/python3" -c "import numpy, sys; print(sys.executable)"
                        OUTPUT_VARIABLE python OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
        set(WEFFT_PYTHON "${python}" CACHE FILEPATH "A python3 that has NumPy" FORCE)
    endif()
endforeach()

# Open MPI would spend most of each short run in probing for networks.
set(environment ${WEFFT_TEST_ENVIRONMENT} OMPI_MCA_pml=ob1)

add_library(command_mishap MODULE mishap.c)
target_link_libraries(command_mishap PRIVATE MPI::MPI_C)

add_executable(command_read_types read_types.c)
target_link_libraries(command_read_types PRIVATE wefft_serial_objects)
target_compile_definitions(command_read_types PRIVATE WEFFT_WITHOUT_MPI)

foreach(topic fft_values fft_files fft_bad_input mishaps commands tune gpu)
    if(WEFFT_PYTHON)
        add_test(NAME command.${topic}
                 COMMAND ${WEFFT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py test_${topic}
                         $<TARGET_FILE:wefft_command> ${WEFFT_MPIEXEC} ${MPIEXEC_NUMPROC_FLAG})
    else()
        add_test(NAME command.${topic} COMMAND sh -c "echo 'skipped: no NumPy'; exit 77")
    endif()
    set_tests_properties(command.${topic} PROPERTIES ENVIRONMENT "${environment}"
                         SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
set_tests_properties(command.gpu PROPERTIES LABELS gpu)

set_property(TEST command.mishaps APPEND PROPERTY ENVIRONMENT
             MISHAP_LIBRARY=$<TARGET_FILE:command_mishap>)
set_property(TEST command.fft_files APPEND PROPERTY ENVIRONMENT
             READ_TYPES=$<TARGET_FILE:command_read_types>)
