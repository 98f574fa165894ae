# CMake's side of the planner: it gathers facts, runs a step of ixbridge-plan on them, and includes
# the result. tools/plan/facts.h lists the facts. The steps set:
#
#   list             IXB_OPERATORS, IXB_ALL_PROVIDERS, IXB_<op>_PROVIDERS; IXB_CANDIDATES, a list of
#                    ids, with IXB_<id>_SOURCE, _PROVIDER, _FUNCTION and _TYPE
#   pick             IXB_COMPILED, IXB_PROVIDERS; IXB_<op>_COMPILED, _ROUTE, _PICK
#   library, select  those, and IXB_SUMMARY, IXB_WARNINGS and IXB_OFF_CARD; they write the files too
#   prebuilt         IXB_PREBUILT_LIBRARY, _MODULE, _RECORD, _NOTES and _WATCHED

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../CheckBridgeSymbols.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tools.cmake")

# Starts a plan's facts anew. <prefix> and an operator's name make the variable that forces it.
function(_ixbridge_begin_plan table prefix)
  set_property(GLOBAL PROPERTY _IXBRIDGE_FACTS "")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${table}")
  _ixbridge_fact(table "${table}")
  _ixbridge_fact(prefix "${prefix}")
endfunction()

# _ixbridge_fact(<kind> <field>...)
function(_ixbridge_fact kind)
  set(line "${kind}")
  foreach(at RANGE 1 ${ARGC} 1)
    if(at LESS ARGC)
      string(REPLACE "%" "%25" field "${ARGV${at}}")
      string(REPLACE "\t" "%09" field "${field}")
      string(REPLACE "\r" "%0D" field "${field}")
      string(REPLACE "\n" "%0A" field "${field}")
      string(APPEND line "\t${field}")
    endif()
  endforeach()
  set_property(GLOBAL APPEND_STRING PROPERTY _IXBRIDGE_FACTS "${line}\n")
endfunction()

function(_ixbridge_run_planner out_result name step)
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/plans/${name}")
  get_property(facts GLOBAL PROPERTY _IXBRIDGE_FACTS)
  _ixbridge_write_file("${folder}/facts.txt" "${facts}")
  _ixbridge_planner(planner)
  execute_process(COMMAND "${planner}" ${step} "${folder}/facts.txt" "${folder}/${step}.cmake"
                  RESULT_VARIABLE status ERROR_VARIABLE error)
  if(NOT status EQUAL 0)
    if(NOT status EQUAL 1)
      string(PREPEND error "${planner} failed (${status}). ")
    endif()
    message(FATAL_ERROR "${error}")
  endif()
  set(${out_result} "${folder}/${step}.cmake" PARENT_SCOPE)
endfunction()

macro(_ixbridge_plan name step)
  _ixbridge_run_planner(IXB_RESULT ${name} ${step})
  include("${IXB_RESULT}")
endmacro()

# _ixbridge_answer(<reason> <id>...): why the candidates cannot be used; "" if they can.
function(_ixbridge_answer reason)
  foreach(id IN LISTS ARGN)
    if(reason STREQUAL "")
      _ixbridge_fact(usable ${id})
    else()
      _ixbridge_fact(unusable ${id} "${reason}")
    endif()
  endforeach()
endfunction()

# _ixbridge_probe_candidates(<vendor> <ids> <prelude> <argument of check_bridge_symbols>...)
#
# Answers for those candidates that have a prototype. <vendor> is "", or a name for the reasons.
function(_ixbridge_probe_candidates vendor ids prelude)
  set(probed "")
  set(symbols "")
  foreach(id IN LISTS ids)
    if(NOT IXB_${id}_FUNCTION STREQUAL "")
      list(APPEND probed ${id})
      list(APPEND symbols SYMBOL have_${id} "${IXB_${id}_FUNCTION}" "${IXB_${id}_TYPE}")
    endif()
  endforeach()
  if(probed STREQUAL "")
    return()
  endif()
  check_bridge_symbols(QUIET PRELUDE "${prelude}\n" ${ARGN} ${symbols})
  foreach(id IN LISTS probed)
    set(reason "${have_${id}_REASON}")
    if(have_${id})
      set_property(GLOBAL PROPERTY _IXBRIDGE_SYMBOL_OF_${id} "${have_${id}_SYMBOL}")
      _ixbridge_fact(usable ${id} "${have_${id}_LIBRARY}" "${have_${id}_SYMBOL}"
                     "${have_${id}_IN_HEADERS}")
      continue()
    elseif(vendor AND have_${id}_CAUSE STREQUAL "absent")
      string(CONCAT reason "This ${vendor} has no such symbol: ${IXB_${id}_FUNCTION}. "
                    "`bridgecheck doctor` lists what it has.")
    elseif(vendor AND NOT have_${id}_CAUSE MATCHES "^(compile|link|missing-library)$")
      set(reason "This ${vendor} has no such symbol. ${reason}")
    endif()
    _ixbridge_fact(unusable ${id} "${reason}" "${have_${id}_CAUSE}")
  endforeach()
endfunction()

# _ixbridge_candidates_of(<out> <provider> <id>...): those that are the provider's.
function(_ixbridge_candidates_of out provider)
  set(own "")
  foreach(id IN LISTS ARGN)
    if(IXB_${id}_PROVIDER STREQUAL provider)
      list(APPEND own ${id})
    endif()
  endforeach()
  set(${out} "${own}" PARENT_SCOPE)
endfunction()
