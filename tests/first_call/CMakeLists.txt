if(NOT TARGET bridge_asan OR NOT TARGET ixbridge_baseline)
  return()
endif()

ixbridge_pytest(first_call_vendor EARLY test_vendor.py)
ixbridge_unit_test(first_call_faults SOURCES test_faults.c planted.c LIBRARIES bridge_asan)
ixbridge_unit_test(first_call_inputs SOURCES test_inputs.c model_calls.c planted.c
                   LIBRARIES bridge_asan)
add_executable(first_call_threads test_threads.c planted.c)
target_link_libraries(first_call_threads PRIVATE bridge_tsan PkgConfig::CMOCKA)
add_test(NAME first_call_threads COMMAND setarch ${CMAKE_SYSTEM_PROCESSOR} -R
                                         $<TARGET_FILE:first_call_threads>)

set(bridge "${PROJECT_SOURCE_DIR}/bridge")
set(tools "${PROJECT_SOURCE_DIR}/tools")
_ixbridge_glob(sources "${bridge}" core/*.c inputs/*.c CONFIGURE_DEPENDS)
list(APPEND sources "${tools}/common/arena.c" "${tools}/common/text.c" "${tools}/common/wide_text.c"
     "${IXB_GENERATED}/core/table.c" model_calls.c settings.c)

# The host provider as it ships, since its loops are most of a check's time.
_ixbridge_glob(host "${bridge}" host/*.c composed/*.c)
list(FILTER host EXCLUDE REGEX "/vector_[a-z]+\\.c$")
add_executable(first_call_benchmark EXCLUDE_FROM_ALL benchmark.c planted.c ${sources} ${host})
target_include_directories(first_call_benchmark PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/../bridge"
                                                        "${bridge}" "${bridge}/include" "${tools}")
find_package(Threads REQUIRED)
target_link_libraries(first_call_benchmark PRIVATE m Threads::Threads ${CMAKE_DL_LIBS})
foreach(name IN ITEMS baseline avx2 avx512)
  if(TARGET ixbridge_${name})
    target_sources(first_call_benchmark PRIVATE "$<TARGET_OBJECTS:ixbridge_${name}>")
  endif()
endforeach()

if(NOT TARGET device_under_test)
  return()
endif()
enable_language(CXX) # to link the kernels
ixbridge_unit_test(first_call_card SOURCES test_card.c ${sources} LIBRARIES device_under_test)
target_include_directories(first_call_card PRIVATE .. "${tools}")
get_target_property(definitions device_under_test COMPILE_DEFINITIONS)
target_compile_definitions(first_call_card PRIVATE ${definitions})
# The check looks the runtime's functions up by name, so the linker must not leave any out.
target_link_options(first_call_card PRIVATE LINKER:--wrap=emulation_queue,-u,cudaEventCreate)
add_test(NAME first_call_card_corex3 COMMAND first_call_card 3.2.3)
set_tests_properties(first_call_card_corex3 PROPERTIES LABELS unit)
