# The library. The rooms that know nothing of MPI are built without its header.
function(wefft_add_objects target)
    add_library(${target} OBJECT ${ARGN})
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    # Same bits: only the fused multiply-adds that the source spells out.
    target_compile_options(${target} PRIVATE -ffp-contract=off)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                               C_VISIBILITY_PRESET hidden)
endfunction()

wefft_add_objects(wefft_serial_objects
    core/error.c
    core/fork_locks.c
    core/loader.c
    core/notation.c
    core/openmp_master.c
    core/options.c
    core/pages.c
    core/paths.c
    core/room.c
    core/root_sequence.c
    core/roots.c
    core/tables.c
    core/text.c
    core/words.c
    files/descriptor.c
    files/draft.c
    files/npy_header.c
    files/npy_values.c
    geometry/boxes.c
    geometry/copy_shape.c
    geometry/layout.c
    geometry/region.c
    planner/balance.c
    planner/buffer_assignment.c
    planner/cost_model.c
    planner/decomposition.c
    planner/default_grids.c
    planner/destination.c
    planner/evictions.c
    planner/exchange.c
    planner/four_step.c
    planner/fused_steps.c
    planner/global_plan.c
    planner/halo.c
    planner/input.c
    planner/lifetimes.c
    planner/low_memory.c
    planner/nodes.c
    planner/operator.c
    planner/outer_pass.c
    planner/overlap.c
    planner/peer_pieces.c
    planner/pieces.c
    planner/placement.c
    planner/planner.c
    planner/problem.c
    planner/problem_text.c
    planner/round_steps.c
    planner/rounds.c
    planner/schedule.c
    planner/schedule_text.c
    planner/sections.c
    planner/shared_arrays.c
    planner/split.c
    planner/steps.c
    platform/engines.c
    platform/line_maps.c
    platform/twiddles.c
    tuner/wisdom_file.c
    tuner/wisdom_reading.c
    tuner/wisdom_words.c
    tuner/wisdom_writing.c)
target_compile_definitions(wefft_serial_objects PRIVATE WEFFT_WITHOUT_MPI)
target_link_libraries(wefft_serial_objects PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})

wefft_add_objects(wefft_objects
    api/arrays.c
    api/consensus.c
    api/create.c
    api/dry_run.c
    api/files.c
    api/info.c
    api/memory.c
    api/opening.c
    api/queries.c
    api/report.c
    api/run.c
    api/spectrum.c
    api/workspace.c
    comm/agree.c
    comm/calls.c
    comm/collectives.c
    comm/handshake.c
    comm/mpi_status.c
    comm/offers.c
    comm/process.c
    comm/rma_windows.c
    comm/segments.c
    comm/team.c
    files/npy_file.c
    files/transfer.c
    runner/backends.c
    runner/choice.c
    runner/chunks.c
    runner/deferred.c
    runner/graph_cache.c
    runner/instance.c
    runner/products.c
    runner/progress.c
    runner/run.c
    runner/runner.c
    runner/runners.c
    runner/stopwatch.c
    transport/allocation.c
    transport/common/addresses.c
    transport/common/throttle.c
    transport/common/unpacker.c
    transport/mpi/alltoall.c
    transport/mpi/alltoall_call.c
    transport/mpi/collective.c
    transport/mpi/datatype.c
    transport/mpi/p2p.c
    transport/mpi/rma.c
    transport/mpi/stream_sync.c
    transport/mpi/subcomm.c
    transport/mpi/view_type.c
    transport/node/node_flags.c
    transport/node/shared.c
    transport/workspace_reference.c
    tuner/log.c
    tuner/ranking.c
    tuner/search.c
    tuner/space.c
    tuner/timing.c
    tuner/trials.c
    tuner/tuner.c
    tuner/wisdom_key.c)
target_link_libraries(wefft_objects PUBLIC MPI::MPI_C OpenMP::OpenMP_C Threads::Threads m
                                           ${CMAKE_DL_LIBS})

add_subdirectory(host)
add_subdirectory(cuda)
include(transport/gpu_libraries.cmake)
set(all_objects wefft_serial_objects wefft_objects ${host_objects})

# For tests that reach inside.
add_library(wefft_internals STATIC EXCLUDE_FROM_ALL)
target_link_libraries(wefft_internals PUBLIC ${all_objects})

# Shared or static, as BUILD_SHARED_LIBS says, from the same objects.
add_library(wefft)
add_library(wefft::wefft ALIAS wefft)
target_include_directories(wefft PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(wefft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${WEFFT_SOVERSION})

# In C++, mpi.h would otherwise call for the library of MPI's obsolete C++ bindings.
foreach(definition OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    target_compile_definitions(wefft INTERFACE $<$<COMPILE_LANGUAGE:CXX,CUDA>:${definition}>)
endforeach()

# These come after CFLAGS and a parent project's flags, and so undo -ffast-math, -Ofast and an
# empty build type. Link-time optimisation would keep the static library's names from being hidden.
# SHELL: keeps CMake from dropping a flag that came before.
set(safe_flags "$<$<NOT:$<CONFIG:Debug>>:-O3> -fno-fast-math -fno-lto")
foreach(objects IN LISTS all_objects)
    target_compile_options(${objects} PRIVATE "SHELL:${safe_flags} -ffp-contract=off")
    set_target_properties(${objects} PROPERTIES UNITY_BUILD OFF)
    target_sources(wefft PRIVATE $<TARGET_OBJECTS:${objects}>)
endforeach()
target_link_options(wefft PRIVATE "SHELL:${safe_flags}")
if(WEFFT_WERROR AND NOT CMAKE_C_FLAGS MATCHES -fsanitize) # whose functions the program brings
    target_link_options(wefft PRIVATE LINKER:-z,defs)
endif()

# Named by file, so that a static link takes the very OpenMP that the objects were compiled for.
set(private_libraries ${OpenMP_C_LIBRARIES} ${CMAKE_THREAD_LIBS_INIT} m ${CMAKE_DL_LIBS})
target_link_libraries(wefft PUBLIC MPI::MPI_C PRIVATE ${private_libraries})
set(WEFFT_PRIVATE_LIBRARIES ${private_libraries} PARENT_SCOPE)

# An archive has no hidden names, so its objects become one in which only those of `pattern` are
# global.
function(wefft_export_from_archive target pattern)
    if(BUILD_SHARED_LIBS)
        return()
    endif()
    target_compile_options(${target} PRIVATE -fno-lto)
    add_custom_command(TARGET ${target} POST_BUILD
        COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:${target}> -o ${target}.o
        COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=${pattern} ${target}.o
        COMMAND ${CMAKE_COMMAND} -E rm $<TARGET_FILE:${target}>
        COMMAND ${CMAKE_AR} rcs $<TARGET_FILE:${target}> ${target}.o
        VERBATIM)
endfunction()
wefft_export_from_archive(wefft wefft_*)
