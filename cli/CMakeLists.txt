# The wefft command. Its two libraries also serve the comparison and the tests.

add_library(wefft_known_field STATIC known_field.c)
target_include_directories(wefft_known_field PUBLIC .)
target_link_libraries(wefft_known_field PUBLIC wefft::wefft m)

add_library(wefft_npy_format STATIC npy_header.c npy_values.c)
target_include_directories(wefft_npy_format PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(wefft_npy_format PRIVATE WEFFT_WITHOUT_MPI)
target_link_libraries(wefft_npy_format PUBLIC m)

add_executable(wefft_command
    arguments.c bench.c draft.c failure.c fft.c info.c main.c npy_file.c shared_file.c spelling.c
    transform.c tune.c)
target_link_libraries(wefft_command PRIVATE wefft::wefft wefft_known_field wefft_npy_format)
set_target_properties(wefft_command PROPERTIES OUTPUT_NAME wefft)
