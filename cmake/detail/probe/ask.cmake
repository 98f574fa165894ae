# CMake's side of a probe: it gathers a request, has the checker answer it, and includes the answer.
# tools/bridgecheck/probe/ reads the fields.

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../checker.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../files.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../toolchain.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../watch.cmake")

function(_ixbridge_request name value)
  string(LENGTH "${value}" bytes)
  set_property(GLOBAL APPEND_STRING PROPERTY _IXBRIDGE_REQUEST "${name} ${bytes}:${value}\n")
endfunction()

function(_ixbridge_begin_request)
  set_property(GLOBAL PROPERTY _IXBRIDGE_REQUEST "")
  _ixbridge_request(work "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge")
  _ixbridge_request(source "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

# Begins a request with the calling command's arguments. An argument may hold brackets or
# semicolons, so it is taken from ARGV<n> and never from a list.
macro(_ixbridge_begin_call count language)
  _ixbridge_begin_request()
  math(EXPR _last "${count} - 1")
  foreach(_at RANGE 0 ${_last} 1)
    _ixbridge_request(argument "${ARGV${_at}}")
  endforeach()
  if(arg_QUIET OR CMAKE_REQUIRED_QUIET)
    _ixbridge_request(quiet TRUE)
  endif()
  _ixbridge_compiler_library_folders(_folders ${language})
  _ixbridge_request(compiler-folders "${_folders}")
  _ixbridge_request(compiler-sysroot "${CMAKE_SYSROOT}")
endmacro()

function(_ixbridge_run_request out_answer command step)
  get_property(request GLOBAL PROPERTY _IXBRIDGE_REQUEST)
  set(file "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/request")
  _ixbridge_write_file("${file}.txt" "${request}")
  _ixbridge_checker(checker)
  file(REMOVE "${file}.cmake")
  execute_process(COMMAND "${checker}" --configure ${step} "${file}.txt" "${file}.cmake"
                  RESULT_VARIABLE status ERROR_VARIABLE error)
  if(NOT status EQUAL 0)
    if(NOT status EQUAL 1)
      string(PREPEND error "${checker} failed (${status}). ")
    endif()
    message(FATAL_ERROR "${command}: ${error}")
  endif()
  set(${out_answer} "${file}.cmake" PARENT_SCOPE)
endfunction()

# The answer sets the results of <command>, and `watched`.
macro(_ixbridge_ask command step)
  _ixbridge_run_request(_answer ${command} ${step})
  include("${_answer}")
  _ixbridge_watch(${watched})
endmacro()
