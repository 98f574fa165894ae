# The two kinds of test, and the interpreters that run them.

set(environments "$ENV{HOME}/.cache/ixbridge")
if(DEFINED ENV{XDG_CACHE_HOME})
  set(environments "$ENV{XDG_CACHE_HOME}/ixbridge")
endif()
set(IXBRIDGE_TEST_OLD_PYTHON /usr/bin/python3
    CACHE FILEPATH "A Python with pytest, and with a torch that has a true c10::optional")
set(IXBRIDGE_TEST_NEW_PYTHON "${environments}/torch-2.7/bin/python"
    CACHE FILEPATH "A Python with pytest, and with a torch that uses std::optional")

set(IXB_SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/lib")

# Compiles and links a target with ASan and UBSan. A report needs only line numbers, and full debug
# information makes a compile much slower.
function(ixbridge_sanitize target)
  target_compile_options(${target} PRIVATE ${IXB_SANITIZERS} -O1 -g1 -UNDEBUG)
  target_link_options(${target} PUBLIC ${IXB_SANITIZERS})
endfunction()

# ixbridge_unit_test(<name> SOURCES <file>... [LIBRARIES <target>...]): one cmocka program.
function(ixbridge_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} PkgConfig::CMOCKA)
  ixbridge_sanitize(${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS "unit;quick")
endfunction()

# ixbridge_pytest(<name> [EARLY] <pytest argument>...): runs pytest in the current source folder.
# One that takes a minute or more starts EARLY, so that no core waits for it at the end.
# A run in which every test was skipped is reported as skipped (see conftest.py).
function(ixbridge_pytest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg EARLY "" "")
  set(bridgecheck "${IXBRIDGE_BRIDGECHECK}")
  if(NOT bridgecheck)
    set(bridgecheck "${PROJECT_BINARY_DIR}/bin/bridgecheck")
  endif()
  set(environment
      OMP_WAIT_POLICY=passive # Threads that spin take the cores from the other tests.
      PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
      PYTHONDONTWRITEBYTECODE=1
      "IXBRIDGE_TEST_BUILD=${PROJECT_BINARY_DIR}"
      "IXBRIDGE_TEST_BRIDGECHECK=${bridgecheck}"
      "IXBRIDGE_TEST_CMAKE=${CMAKE_COMMAND}"
      "IXBRIDGE_TEST_OLD_PYTHON=${IXBRIDGE_TEST_OLD_PYTHON}"
      "IXBRIDGE_TEST_NEW_PYTHON=${IXBRIDGE_TEST_NEW_PYTHON}")
  add_test(
    NAME ${name}
    COMMAND "${IXBRIDGE_TEST_OLD_PYTHON}" -m pytest ${arg_UNPARSED_ARGUMENTS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
  if(arg_EARLY)
    set_tests_properties(${name} PROPERTIES COST 1000)
  endif()
endfunction()
