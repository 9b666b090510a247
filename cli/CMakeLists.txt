# The wefft command. Its library also serves the comparison and the tests.

add_library(wefft_known_field STATIC known_field.c)
target_include_directories(wefft_known_field PUBLIC .)
target_link_libraries(wefft_known_field PUBLIC wefft::wefft m)

add_executable(wefft_command
    arguments.c bench.c failure.c fft.c info.c main.c spelling.c transform.c tune.c)
target_link_libraries(wefft_command PRIVATE wefft::wefft wefft_known_field)
set_target_properties(wefft_command PROPERTIES OUTPUT_NAME wefft)
