# Gives a target the layer's sources and headers. The caller sets DTFFT_WITH_CUDA.
function(wefft_add_dtfft_sources target)
    set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    set(sources blocks.c config.c create.c grid.c layouts.c memory.c names.c options.c queries.c
                routes.c run.c)
    list(TRANSFORM sources PREPEND ${here}/)
    target_sources(${target} PRIVATE ${sources})
    configure_file(${here}/include/dtfft_config.h.in include/dtfft_config.h)
    target_include_directories(${target} PUBLIC
        $<BUILD_INTERFACE:${here}/include> $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                               C_VISIBILITY_PRESET hidden)
endfunction()
