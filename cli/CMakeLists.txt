add_library(wefft_known_field STATIC known_field.c)
target_include_directories(wefft_known_field PUBLIC .)
target_link_libraries(wefft_known_field PUBLIC wefft::wefft m)
