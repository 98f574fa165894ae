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
foreach(_ixbridge_part checker probe/commands probe/libraries probe/run variants/arguments
                       variants/build variants/compare)
  include("${CMAKE_CURRENT_LIST_DIR}/detail/${_ixbridge_part}.cmake")
endforeach()

# cmake-lint: disable=R0912,R0915
function(check_bridge_variants variable)
  set(switches LINK RUN FIRST QUIET)
  set(values SOURCE CODE EXTENSION LANGUAGE REFERENCE EXPECT TIMEOUT)
  set(lists ARGUMENTS LIBRARIES DEPENDS VARIANT COMPILER OPTIONS DEFINITIONS INCLUDE_DIRECTORIES
            LINK_OPTIONS)
  cmake_parse_arguments(PARSE_ARGV 1 arg "${switches}" "${values}" "${lists}")
  if(NOT DEFINED arg_LANGUAGE)
    set(arg_LANGUAGE CXX)
  endif()

  # Settings belong to the VARIANT before them, so each word is noted as "variant/KEYWORD/word".
  set(keywords ${switches} ${values} ${lists})
  set(given "")
  set(settings "")
  set(name "")
  foreach(at RANGE 1 ${ARGC} 1)
    if(at LESS ARGC AND ARGV${at} IN_LIST keywords)
      list(PREPEND given ${ARGV${at}})
    elseif(at LESS ARGC AND given MATCHES "^VARIANT")
      set(name "${ARGV${at}}")
    elseif(at LESS ARGC AND given MATCHES "^(COMPILER|(LINK_)?OPTIONS|DEFINITIONS|INCLUDE[^;]+)")
      string(REPLACE ";" "\\;" word "${ARGV${at}}")
      string(APPEND settings ";${name}/${CMAKE_MATCH_1}/${word}")
    endif()
  endforeach()
  _ixbridge_variants_check_call("${given}" "${arg_VARIANT}" "${arg_LANGUAGE}" "${arg_REFERENCE}"
                                "${arg_UNPARSED_ARGUMENTS}")
  _ixbridge_variants_source(source "${arg_SOURCE}" "${arg_CODE}" "${arg_EXTENSION}" ${arg_LANGUAGE})
  set(compile "")
  set(link "")
  foreach(name IN LISTS arg_VARIANT)
    _ixbridge_variant_setting(compiler "${settings}" COMPILER ${name})
    if("${compile}${compiler}" STREQUAL "" AND NOT settings MATCHES ";/COMPILER/")
      _ixbridge_variants_project_commands(compile link ${arg_LANGUAGE} ${arg_LIBRARIES})
    endif()
    _ixbridge_variant_commands(commands_${name} ${name} "${settings}" "${source}" "${compile}"
                               "${link}" ${given})
  endforeach()
  set(depends "${source}" ${arg_DEPENDS})
  set(run "")
  if(arg_RUN)
    string(REGEX REPLACE "^;" "60;" run "${arg_TIMEOUT};${arg_ARGUMENTS}")
  endif()

  string(STRIP "${arg_EXPECT}" expected)
  set(reference_reason "")
  if(DEFINED arg_REFERENCE)
    _ixbridge_variant_try(reference_reason expected "${commands_${arg_REFERENCE}}" ${arg_LANGUAGE}
                          "${depends}" "${run}")
  endif()
  set(working "")
  foreach(name IN LISTS arg_VARIANT)
    set(output "")
    if(arg_FIRST AND NOT working STREQUAL "")
      set(reason "not tried, since ${working} works")
    elseif(name STREQUAL "${arg_REFERENCE}")
      set(reason "${reference_reason}")
      set(output "${expected}")
    elseif(NOT reference_reason STREQUAL "")
      set(reason "its reference ${arg_REFERENCE} failed: ${reference_reason}")
    else()
      _ixbridge_variant_try(reason output "${commands_${name}}" ${arg_LANGUAGE} "${depends}"
                            "${run}")
      if(reason STREQUAL "" AND (DEFINED arg_REFERENCE OR DEFINED arg_EXPECT))
        _ixbridge_variant_difference(reason "${output}" "${expected}" "${arg_REFERENCE}")
      endif()
    endif()
    _ixbridge_variant_announce(${variable} ${name} "${reason}" ${arg_QUIET})
    if(reason STREQUAL "")
      list(APPEND working ${name})
    endif()
    set(${variable}_${name}_REASON "${reason}" PARENT_SCOPE)
    set(${variable}_${name}_OUTPUT "${output}" PARENT_SCOPE)
  endforeach()
  set(${variable} "${working}" PARENT_SCOPE)
endfunction()

function(_ixbridge_variant_announce variable name reason quiet)
  if(quiet OR CMAKE_REQUIRED_QUIET OR reason MATCHES "^not tried")
    return()
  elseif(reason STREQUAL "")
    message(STATUS "Trying ${variable} as ${name} - works")
  else()
    message(STATUS "Trying ${variable} as ${name} - no: ${reason}")
  endif()
endfunction()
