# Replays the fuzzers' seeds and findings with any compiler. The script `run` fuzzes.
foreach(name options wisdom npy_header)
    add_executable(fuzz_${name} ${name}.c replay.c)
    file(GLOB inputs CONFIGURE_DEPENDS corpus/${name}/*)
    add_test(NAME fuzz.${name} COMMAND fuzz_${name} ${inputs})
    target_link_libraries(fuzz_${name} PRIVATE wefft_serial_objects)
    target_compile_definitions(fuzz_${name} PRIVATE WEFFT_WITHOUT_MPI)
endforeach()
