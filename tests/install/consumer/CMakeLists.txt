# A user's project, in the language LANGUAGE.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES ${LANGUAGE})

find_package(wefft 0.1 REQUIRED)
configure_file(consumer.c consumer.cpp COPYONLY)
add_executable(consumer $<IF:$<STREQUAL:${LANGUAGE},C>,consumer.c,consumer.cpp>)
target_link_libraries(consumer PRIVATE wefft::wefft)
target_link_options(consumer PRIVATE -Wl,-z,defs)
