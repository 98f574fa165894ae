# check_bridge_symbols(
#   [LANGUAGE C|CXX]                    CXX by default
#   [HEADERS <header>...] [PRELUDE <code>]
#   [INCLUDE_DIRECTORIES <dir>...] [COMPILE_DEFINITIONS <definition>...]
#   [COMPILE_OPTIONS <option>...] [LINK_OPTIONS <option>...]
#   LIBRARIES <imported target, file or name>...
#   [RUNTIME_DIRECTORIES <dir>...]      where the libraries' own dependencies are at run time
#   [ALLOW_UNDEFINED <glob>...]         symbols that the libraries may leave undefined
#   [PROVIDED <glob>...]                libraries that the target host supplies
#   [SYSROOT <dir>]                     a sysroot or snapshot that holds LIBRARIES
#   [QUIET]
#   SYMBOL <variable> <name> <type>     a function, as in "void(int) const", or data, as in "int"
#   [SYMBOL <variable> <name> <type>]...)
#
# A variable is true if its declaration compiles, one of LIBRARIES defines exactly that symbol, a
# shared object that uses it links, and the defining library would load. No target code is run.
# A member, constructor, destructor or template instance must be declared by HEADERS or PRELUDE.
#
#   <variable>_SYMBOL       the mangled name
#   <variable>_LIBRARY      the defining file, when true
#   <variable>_IN_HEADERS   whether the declaration is that of HEADERS or PRELUDE, and not our own
#   <variable>_REASON       when false: why, with the near miss and the fix
#   <variable>_CAUSE        when false: compile, link, missing-library, stub, or bridgecheck's
#
# These are normal variables, set on every call. All symbols share one compile and one link, whose
# answers are kept until the compiler, a flag, a header or a library changes; the next build then
# probes again. docs/cmake.md has the details.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
foreach(_ixbridge_part checker toolchain probe/closure probe/commands probe/definitions probe/forms
        probe/headers probe/libraries probe/link probe/mangle probe/run probe/stages probe/symbols
        probe/sysroot)
  include("${CMAKE_CURRENT_LIST_DIR}/detail/${_ixbridge_part}.cmake")
endforeach()

# The keywords that take a list, SYMBOL aside.
function(_ixbridge_probe_keywords out)
  set(${out} HEADERS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_OPTIONS LIBRARIES
             RUNTIME_DIRECTORIES ALLOW_UNDEFINED PROVIDED PARENT_SCOPE)
endfunction()

function(check_bridge_symbols)
  _ixbridge_probe_keywords(lists)
  cmake_parse_arguments(PARSE_ARGV 0 arg QUIET "LANGUAGE;PRELUDE;SYSROOT" "${lists};SYMBOL")
  if(NOT DEFINED arg_LANGUAGE)
    set(arg_LANGUAGE CXX)
  endif()
  _ixbridge_probe_check_call("${arg_LANGUAGE}" "${arg_LIBRARIES}" "${arg_SYMBOL}"
                             "${arg_UNPARSED_ARGUMENTS}")

  # A type may hold brackets or semicolons, so it is taken from ARGV<n> and never from a list.
  set(keywords QUIET LANGUAGE PRELUDE SYSROOT SYMBOL ${lists})
  set(indices "")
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
      list(APPEND indices ${variable})
      _ixbridge_probe_add(${variable} ${arg_LANGUAGE} "${ARGV${name}}" "${ARGV${type}}")
    endif()
  endforeach()

  _ixbridge_probe_anchor(include_folders "^[^/$]" ${arg_INCLUDE_DIRECTORIES})
  _ixbridge_probe_sysroot(_ixbridge_probe_root "${arg_SYSROOT}" "${ARGV}")
  _ixbridge_probe_place(libraries runtime_folders "${_ixbridge_probe_root}" "${arg_LIBRARIES}"
                        "${arg_RUNTIME_DIRECTORIES}")
  _ixbridge_probe_requirements(settings "${arg_COMPILE_DEFINITIONS}" "${arg_COMPILE_OPTIONS}"
                               "${include_folders}" "${arg_LINK_OPTIONS}")
  _ixbridge_probe_includes(includes ${arg_HEADERS})
  _ixbridge_probe_all(${arg_LANGUAGE} "${includes}#line 1 \"prelude\"\n${arg_PRELUDE}\n" ${settings}
                      "${libraries}" "${runtime_folders}" "${arg_ALLOW_UNDEFINED}"
                      "${arg_PROVIDED}" "${indices}")

  # A symbol's index is where its variable stands among the arguments.
  foreach(index IN LISTS indices)
    _ixbridge_probe_get(${index} NAME FORM STAGE SYMBOL LIBRARY CAUSE REASON)
    set(holds TRUE)
    set(outcome "found")
    if(NOT STAGE STREQUAL "loads")
      set(holds FALSE)
      set(outcome "no: ${REASON}")
      set(LIBRARY "")
    endif()
    set(IN_HEADERS TRUE)
    if(FORM STREQUAL "own")
      set(IN_HEADERS FALSE)
    endif()
    if(NOT arg_QUIET AND NOT CMAKE_REQUIRED_QUIET)
      message(STATUS "Looking for ${NAME} (${ARGV${index}}) - ${outcome}")
    endif()
    set(${ARGV${index}} ${holds} PARENT_SCOPE)
    foreach(field SYMBOL LIBRARY IN_HEADERS CAUSE REASON)
      set(${ARGV${index}}_${field} "${${field}}" PARENT_SCOPE)
    endforeach()
  endforeach()
endfunction()

function(_ixbridge_probe_check_call language libraries symbols unknown)
  if(NOT unknown STREQUAL "")
    message(FATAL_ERROR "check_bridge_symbols: unknown arguments: ${unknown}")
  elseif(NOT language MATCHES "^(C|CXX)$")
    message(FATAL_ERROR "check_bridge_symbols: LANGUAGE is C or CXX, not '${language}'.")
  elseif(NOT CMAKE_${language}_COMPILER_LOADED)
    message(FATAL_ERROR "check_bridge_symbols: call enable_language(${language}) first, "
                        "or give another LANGUAGE.")
  elseif(libraries STREQUAL "")
    message(FATAL_ERROR "check_bridge_symbols: LIBRARIES names no library.")
  elseif(symbols STREQUAL "")
    message(FATAL_ERROR "check_bridge_symbols: give at least one SYMBOL.")
  endif()
endfunction()
