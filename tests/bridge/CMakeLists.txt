if(NOT IXBRIDGE_BRIDGE)
  return()
endif()

# The bridge's plain C, under a table of candidates that each test supplies.
set(bridge "${PROJECT_SOURCE_DIR}/bridge")
_ixbridge_glob(bridge_sources "${bridge}" core/*.c inputs/*.c host/*.c composed/*.c)
set(tools "${PROJECT_SOURCE_DIR}/tools")
list(APPEND bridge_sources "${tools}/common/arena.c" "${tools}/common/text.c"
     "${tools}/common/wide_text.c")
list(FILTER bridge_sources EXCLUDE REGEX "/vector\\.c$")
set(IXB_HAVE_DEVICE 0)
set(IXB_HAVE_TORCH_CUDA 0)
configure_file("${bridge}/core/config.h.in" core/config.h @ONLY)
find_package(Threads REQUIRED)

foreach(library IN ITEMS bridge_asan bridge_tsan)
  add_library(${library} STATIC ${bridge_sources} "${IXB_GENERATED}/core/table.c" identity.c
                                samples.c)
  target_include_directories(${library} PUBLIC "${CMAKE_CURRENT_BINARY_DIR}" .. "${bridge}"
                                               "${bridge}/include" "${tools}")
  target_compile_definitions(${library} PRIVATE VECTOR_SET=baseline)
  target_link_libraries(${library} PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
ixbridge_sanitize(bridge_asan)

ixbridge_unit_test(test_arguments SOURCES test_arguments.c host_table.c LIBRARIES bridge_asan)
ixbridge_unit_test(test_dispatch SOURCES test_dispatch.c LIBRARIES bridge_asan)
ixbridge_unit_test(test_overlap SOURCES test_overlap.c LIBRARIES bridge_asan)

# The vector loops as they ship, since it is the optimiser that could break them.
ixbridge_unit_test(test_vector SOURCES test_vector.c LIBRARIES m)
target_include_directories(test_vector PRIVATE .. "${bridge}" "${bridge}/include")
foreach(name IN ITEMS baseline avx2 avx512)
  if(TARGET ixbridge_${name})
    target_sources(test_vector PRIVATE "$<TARGET_OBJECTS:ixbridge_${name}>")
  endif()
endforeach()

# Without OpenMP, whose runtime TSan cannot see into.
target_compile_options(bridge_tsan PUBLIC -fsanitize=thread -O1 -g1)
target_link_options(bridge_tsan PUBLIC -fsanitize=thread)
add_executable(test_threads test_threads.c host_table.c)
target_link_libraries(test_threads PRIVATE bridge_tsan PkgConfig::CMOCKA)
# Older TSan runtimes cannot start where the kernel randomises addresses widely.
add_test(NAME test_threads COMMAND setarch ${CMAKE_SYSTEM_PROCESSOR} -R $<TARGET_FILE:test_threads>)

# The library as it ships, with its OpenMP. Spinning threads make a wrong unload certain to crash.
add_executable(test_reload reload.c)
target_include_directories(test_reload PRIVATE "${bridge}/include")
target_link_libraries(test_reload PRIVATE ${CMAKE_DL_LIBS})
if(NOT IXB_NEEDS_PYTHON)
  add_test(NAME test_reload COMMAND test_reload $<TARGET_FILE:ixbridge>)
  set_property(TEST test_reload PROPERTY ENVIRONMENT "OMP_NUM_THREADS=2;OMP_WAIT_POLICY=active")
endif()
