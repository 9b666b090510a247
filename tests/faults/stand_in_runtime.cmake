# The tests of stand_in_runtime.c.
wefft_add_mpi_test(NAME faults.stand_in_runtime RANKS 2 COMMAND wefft_faults stand_in_runtime)
