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
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/libraries.cmake")

# The keywords that take a list, SYMBOL aside.
function(_ixbridge_probe_keywords out)
  set(${out} HEADERS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_OPTIONS LIBRARIES
             RUNTIME_DIRECTORIES ALLOW_UNDEFINED PROVIDED PARENT_SCOPE)
endfunction()

# _ixbridge_probe_includes(<out> <header>...)
function(_ixbridge_probe_includes out)
  set(code "")
  foreach(header IN LISTS ARGN)
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${header}")
      set(header "${CMAKE_CURRENT_SOURCE_DIR}/${header}")
    endif()
    string(APPEND code "#include <${header}>\n")
  endforeach()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

function(check_bridge_symbols)
  _ixbridge_probe_keywords(lists)
  cmake_parse_arguments(PARSE_ARGV 0 arg QUIET "LANGUAGE;PRELUDE;SYSROOT" "${lists};SYMBOL")
  if(NOT DEFINED arg_LANGUAGE)
    set(arg_LANGUAGE CXX)
  endif()
  _ixbridge_probe_check_call("${arg_LANGUAGE}" "${arg_LIBRARIES}" "${arg_SYMBOL}"
                             "${arg_UNPARSED_ARGUMENTS}")
  _ixbridge_probe_sysroot(root "${arg_SYSROOT}" "${ARGV}")
  _ixbridge_probe_place(libraries runtime_folders "${root}" "${arg_LIBRARIES}"
                        "${arg_RUNTIME_DIRECTORIES}")
  _ixbridge_probe_name_libraries(named absent ${libraries})
  _ixbridge_probe_includes(includes ${arg_HEADERS})
  _ixbridge_sysroot(target_root)
  _ixbridge_checker(checker)

  _ixbridge_begin_call(${ARGC} ${arg_LANGUAGE})
  _ixbridge_request(keywords "QUIET;LANGUAGE;PRELUDE;SYSROOT;SYMBOL;${lists}")
  _ixbridge_request(language ${arg_LANGUAGE})
  _ixbridge_request(preamble "${includes}#line 1 \"prelude\"\n${arg_PRELUDE}\n")
  _ixbridge_request(libraries "${libraries}")
  _ixbridge_request(named "${named}")
  _ixbridge_request(absent-library "${absent}")
  _ixbridge_request(runtime-folders "${runtime_folders}")
  _ixbridge_request(allow-undefined "${arg_ALLOW_UNDEFINED}")
  _ixbridge_request(provided "${arg_PROVIDED}")
  _ixbridge_request(root "${root}")
  _ixbridge_request(target-root "${target_root}")
  _ixbridge_request(nm "${CMAKE_NM}")
  _ixbridge_request(programs "${CMAKE_${arg_LANGUAGE}_COMPILER};${CMAKE_LINKER};${checker}")
  if(absent STREQUAL "")
    _ixbridge_probe_anchor(include_folders "^[^/$]" ${arg_INCLUDE_DIRECTORIES})
    _ixbridge_probe_requirements(settings "${arg_COMPILE_DEFINITIONS}" "${arg_COMPILE_OPTIONS}"
                                 "${include_folders}" "${arg_LINK_OPTIONS}")
    _ixbridge_probe_commands(${arg_LANGUAGE} SHARED ${settings} ${libraries})
  endif()
  _ixbridge_ask(check_bridge_symbols symbols)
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
