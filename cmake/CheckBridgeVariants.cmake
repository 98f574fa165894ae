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
include("${CMAKE_CURRENT_LIST_DIR}/detail/load_check.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/probe/commands.cmake")

function(check_bridge_variants variable)
  set(switches LINK RUN FIRST QUIET)
  set(values SOURCE CODE EXTENSION LANGUAGE REFERENCE EXPECT TIMEOUT)
  set(lists ARGUMENTS LIBRARIES DEPENDS VARIANT COMPILER OPTIONS DEFINITIONS INCLUDE_DIRECTORIES
            LINK_OPTIONS)
  cmake_parse_arguments(PARSE_ARGV 1 arg "${switches}" "${values}" "${lists}")
  if(NOT arg_LANGUAGE STREQUAL "C")
    set(arg_LANGUAGE CXX)
  endif()
  _ixbridge_begin_call(${ARGC} ${arg_LANGUAGE})
  _ixbridge_request(switches "${switches}")
  _ixbridge_request(values "${values}")
  _ixbridge_request(lists "${lists}")
  _ixbridge_load_check_off(why_not_run)
  if(why_not_run)
    _ixbridge_request(why-not-run "it was not run, since ${why_not_run}")
  elseif(CMAKE_CROSSCOMPILING AND CMAKE_CROSSCOMPILING_EMULATOR)
    _ixbridge_request(emulator "${CMAKE_CROSSCOMPILING_EMULATOR}")
  elseif(CMAKE_CROSSCOMPILING)
    _ixbridge_request(why-not-run "it cannot be run here: set CMAKE_CROSSCOMPILING_EMULATOR")
  endif()

  set(needs_project_commands FALSE)
  _ixbridge_ask(check_bridge_variants variants)
  if(NOT needs_project_commands)
    return()
  elseif(NOT CMAKE_${arg_LANGUAGE}_COMPILER_LOADED)
    message(FATAL_ERROR "check_bridge_variants: call enable_language(${arg_LANGUAGE}) first, or "
                        "give a COMPILER.")
  endif()
  _ixbridge_probe_requirements(requirements "" "" "" "")
  _ixbridge_probe_commands(${arg_LANGUAGE} EXE ${requirements} ${arg_LIBRARIES})
  _ixbridge_ask(check_bridge_variants variants)
endfunction()
