if(NOT TARGET bridgecheck)
  return()
endif()

# The checker again, under the sanitizers: its library, and the whole program.
set(objects "")
foreach(layer common read names resolve judge package snapshot render doctor probe gate cli)
  set(original bridgecheck_${layer})
  if(layer STREQUAL "common")
    set(original ixbridge_common_objects)
  endif()
  get_target_property(sources ${original} SOURCES)
  add_library(checker_${layer}_asan OBJECT ${sources})
  target_link_libraries(checker_${layer}_asan PRIVATE bridgecheck_interface)
  set_target_properties(checker_${layer}_asan PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  ixbridge_sanitize(checker_${layer}_asan)
  list(APPEND objects "$<TARGET_OBJECTS:checker_${layer}_asan>")
endforeach()
add_library(checker_asan STATIC ${objects})
target_include_directories(checker_asan INTERFACE ..)
target_link_libraries(checker_asan INTERFACE ixbridge_plan_core bridgecheck_interface)

# A sanitized child would change how the file under test loads, so --load uses the plain program.
target_compile_definitions(checker_cli_asan
                           PRIVATE "BRIDGECHECK_LOAD_HELPER=\"$<TARGET_FILE:bridgecheck>\"")
add_executable(bridgecheck_asan sanitizer_options.c)
target_link_libraries(bridgecheck_asan PRIVATE checker_asan)
add_dependencies(bridgecheck_asan bridgecheck)
ixbridge_sanitize(bridgecheck_asan)

foreach(module child gate json link_files manifest memory probe_forms probe_logs questions request
    sieve signature textfile)
  ixbridge_unit_test(test_checker_${module} SOURCES unit/test_${module}.c LIBRARIES checker_asan)
endforeach()

# What the sanitizers rule out, and what compiles or reads much, is run on the plain program.
# tests/matrix/long runs all of them on it.
foreach(name IN ITEMS bad_input building loader system)
  ixbridge_pytest(bridgecheck_plain_${name} test_${name}.py)
endforeach()

set(IXBRIDGE_BRIDGECHECK "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bridgecheck_asan")
_ixbridge_glob(scenarios "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py RELATIVE CONFIGURE_DEPENDS)
list(REMOVE_ITEM scenarios test_building.py test_system.py)
foreach(scenario IN LISTS scenarios)
  string(REGEX REPLACE "^test_(.*)\\.py$" "bridgecheck_\\1" name "${scenario}")
  ixbridge_pytest(${name} ${scenario})
endforeach()
