# The library's tests: plain MPI programs that use the public header alone.

add_executable(wefft_suite main.c harness.c reference.c field.c buffer.c boxes.c trial.c
                           random_problems.c)
target_link_libraries(wefft_suite PRIVATE wefft m)

wefft_add_mpi_test(NAME host.random RANKS 9 COMMAND wefft_suite random --count 900)
wefft_add_mpi_test(NAME cuda.random RANKS 9 LABELS gpu
                   COMMAND wefft_suite random --count 54 --platform cuda)
