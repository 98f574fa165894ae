# check_bridge_variants(<variable>
#   SOURCE <file> | CODE <text> [EXTENSION <.cu>]
#   [LANGUAGE C|CXX]                    CXX by default; picks the project's compiler and flags
#   [LINK | RUN]                        by default a variant is only compiled
#   [REFERENCE <variant> | EXPECT <text>] [ARGUMENTS <argument>...] [TIMEOUT <seconds>]
#   [LIBRARIES <imported target, file or name>...] [DEPENDS <file>...] [FIRST] [QUIET]
#   <settings>                          for every variant
#   VARIANT <name> <settings>
#   [VARIANT <name> <settings>]...)
#
#   <settings>: [COMPILER <command>...] [OPTIONS <flag>...] [DEFINITIONS <name[=value]>...]
#               [INCLUDE_DIRECTORIES <dir>...] [LINK_OPTIONS <flag>...]
#
# Tries one source in each variant, and sets <variable> to the names of those that work, in order.
# <variable>_<name>_REASON is the first error line of one that does not, and otherwise empty.
# FIRST stops at the first that works. A compiler that exits 0 and writes nothing has failed.
#
# A variant's settings follow the common ones; its COMPILER replaces theirs. A COMPILER gets none of
# the project's flags, needs no enabled language, and is run as
#
#   <command> <options> <definitions> <includes> [-c] <source> -o <output> [<link options>]
#
# If the command holds <SOURCE> or <OUTPUT>, they are filled in, and no -c, source or -o is added.
#
# RUN links and runs each variant, under CMAKE_CROSSCOMPILING_EMULATOR when cross-compiling. It must
# exit 0 within TIMEOUT (60) and print what the REFERENCE variant prints, or the EXPECT text, blanks
# at the ends aside. <variable>_<name>_OUTPUT is what it printed.
#
# A build is kept until its command, compiler, source, headers, libraries or DEPENDS change.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/checker.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/find/remember.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/commands.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/libraries.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/run.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/variants/arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/variants/build.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/variants/compare.cmake")

function(check_bridge_variants variable)
  set(settings COMPILER OPTIONS DEFINITIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LINK;RUN;FIRST;QUIET"
                        "SOURCE;CODE;EXTENSION;LANGUAGE;REFERENCE;EXPECT;TIMEOUT"
                        "ARGUMENTS;LIBRARIES;DEPENDS;VARIANT;${settings}")
  # Settings belong to the VARIANT before them, so they are read word by word.
  set(keywords LINK RUN FIRST QUIET SOURCE CODE EXTENSION LANGUAGE REFERENCE EXPECT TIMEOUT
               ARGUMENTS LIBRARIES DEPENDS VARIANT ${settings})
  set(names "")
  set(owner common)
  set(keyword "")
  _ixbridge_variant_clear(common)
  foreach(at RANGE 1 ${ARGC} 1)
    if(at EQUAL ARGC)
      continue()
    elseif(ARGV${at} IN_LIST keywords)
      set(keyword "${ARGV${at}}")
    elseif(keyword STREQUAL "VARIANT")
      list(APPEND names "${ARGV${at}}")
      set(owner "variant_${ARGV${at}}")
      _ixbridge_variant_clear("${owner}")
    elseif(keyword IN_LIST settings)
      string(REPLACE ";" "\\;" word "${ARGV${at}}")
      list(APPEND ${owner}_${keyword} "${word}")
    endif()
  endforeach()
  _ixbridge_variants_prepare()

  set(expected_from "")
  if(DEFINED arg_REFERENCE)
    _ixbridge_variant_try(reference_reason expected ${arg_REFERENCE})
    set(expected_from "${arg_REFERENCE}")
  elseif(DEFINED arg_EXPECT)
    string(STRIP "${arg_EXPECT}" expected)
    set(expected_from "EXPECT")
  endif()

  set(working "")
  foreach(name IN LISTS names)
    set(output "")
    if(arg_FIRST AND NOT working STREQUAL "")
      set(reason "not tried, since ${working} works")
    else()
      _ixbridge_variant_judge(reason output ${name})
      _ixbridge_variant_announce(${variable} ${name} "${reason}")
    endif()
    if(reason STREQUAL "")
      list(APPEND working ${name})
    endif()
    set(${variable}_${name}_REASON "${reason}" PARENT_SCOPE)
    set(${variable}_${name}_OUTPUT "${output}" PARENT_SCOPE)
  endforeach()
  set(${variable} "${working}" PARENT_SCOPE)
endfunction()

function(_ixbridge_variant_announce variable name reason)
  if(arg_QUIET OR CMAKE_REQUIRED_QUIET)
    return()
  elseif(reason STREQUAL "")
    message(STATUS "Trying ${variable} as ${name} - works")
  else()
    message(STATUS "Trying ${variable} as ${name} - no: ${reason}")
  endif()
endfunction()
