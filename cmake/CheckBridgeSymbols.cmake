# check_bridge_symbols(
#   [LANGUAGE C|CXX]                    CXX by default
#   [HEADERS <header>...] [PRELUDE <code>]
#   [INCLUDE_DIRECTORIES <dir>...] [COMPILE_DEFINITIONS <definition>...]
#   [COMPILE_OPTIONS <option>...] [LINK_OPTIONS <option>...]
#   LIBRARIES <imported target, file or name>...
#   [RUNTIME_DIRECTORIES <dir>...]      where the libraries' own dependencies are at run time
#   [ALLOW_UNDEFINED <glob>...]         symbols that the libraries may leave undefined
#   [PROVIDED <glob>...]                libraries that the target host supplies
#   [QUIET]
#   SYMBOL <variable> <name> <type>     a function, as in "void(int)", or data, as in "int"
#   [SYMBOL <variable> <name> <type>]...)
#
# A variable is true if its declaration compiles, one of LIBRARIES defines exactly that symbol, a
# shared object that uses it links, and the defining library would load. No target code is run.
#
#   <variable>_SYMBOL    the mangled name
#   <variable>_LIBRARY   the defining file, when true
#   <variable>_REASON    when false: why, with the near miss and the fix
#   <variable>_CAUSE     when false: compile, link, missing-library, or a cause of bridgecheck's
#
# These are normal variables, set on every call. All symbols share one compile and one link, whose
# answers are kept until the compiler, a flag, a header or a library changes; the next build then
# probes again. docs/cmake.md has the details.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/checker.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/find/remember.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/toolchain.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/candidates.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/closure.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/commands.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/definitions.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/libraries.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/link.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/mangle.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/run.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/stages.cmake")

function(check_bridge_symbols)
  set(lists HEADERS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_OPTIONS LIBRARIES
            RUNTIME_DIRECTORIES ALLOW_UNDEFINED PROVIDED SYMBOL)
  cmake_parse_arguments(PARSE_ARGV 0 arg QUIET "LANGUAGE;PRELUDE" "${lists}")
  set(arg_LINK_DIRECTORIES "")
  if(NOT DEFINED arg_LANGUAGE)
    set(arg_LANGUAGE CXX)
  endif()
  _ixbridge_probe_check_call()

  # A type may hold brackets or semicolons, so it is taken from ARGV<n> and never from a list.
  set(keywords QUIET LANGUAGE PRELUDE ${lists})
  set(candidates "")
  foreach(at RANGE 0 ${ARGC} 1)
    if(at LESS ARGC AND ARGV${at} STREQUAL "SYMBOL")
      math(EXPR variable "${at} + 1")
      math(EXPR name "${at} + 2")
      math(EXPR type "${at} + 3")
      math(EXPR next "${at} + 4")
      if(next GREATER ARGC OR ARGV${type} IN_LIST keywords
         OR (next LESS ARGC AND NOT ARGV${next} IN_LIST keywords))
        message(FATAL_ERROR "check_bridge_symbols: SYMBOL ${ARGV${variable}} needs three "
                            "arguments: a variable, a name, and a type in quotes.")
      endif()
      list(LENGTH candidates index)
      list(APPEND candidates ${index})
      _ixbridge_probe_add(${index} "${ARGV${variable}}" "${ARGV${name}}" "${ARGV${type}}")
    endif()
  endforeach()

  _ixbridge_probe_all(${candidates})
  foreach(index IN LISTS candidates)
    foreach(field VARIABLE NAME SYMBOL LIBRARY CAUSE REASON)
      _ixbridge_probe_get(result_${field} ${index} ${field})
    endforeach()
    set(holds TRUE)
    set(outcome "found")
    if(NOT result_CAUSE STREQUAL "")
      set(holds FALSE)
      set(outcome "no: ${result_REASON}")
      set(result_LIBRARY "")
    endif()
    if(NOT arg_QUIET AND NOT CMAKE_REQUIRED_QUIET)
      message(STATUS "Looking for ${result_NAME} (${result_VARIABLE}) - ${outcome}")
    endif()
    set(${result_VARIABLE} ${holds} PARENT_SCOPE)
    foreach(field SYMBOL LIBRARY CAUSE REASON)
      set(${result_VARIABLE}_${field} "${result_${field}}" PARENT_SCOPE)
    endforeach()
  endforeach()
endfunction()

function(_ixbridge_probe_check_call)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "check_bridge_symbols: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_LANGUAGE MATCHES "^(C|CXX)$")
    message(FATAL_ERROR "check_bridge_symbols: LANGUAGE is C or CXX, not '${arg_LANGUAGE}'.")
  elseif(NOT CMAKE_${arg_LANGUAGE}_COMPILER_LOADED)
    message(FATAL_ERROR "check_bridge_symbols: call enable_language(${arg_LANGUAGE}) first, "
                        "or give another LANGUAGE.")
  elseif("${arg_LIBRARIES}" STREQUAL "")
    message(FATAL_ERROR "check_bridge_symbols: LIBRARIES names no library.")
  elseif(NOT DEFINED arg_SYMBOL)
    message(FATAL_ERROR "check_bridge_symbols: give at least one SYMBOL.")
  endif()
endfunction()
