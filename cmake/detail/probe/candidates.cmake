# The candidates of the running check_bridge_symbols() call, by number.
#
# Fields: VARIABLE, NAME and TYPE from the call; SYMBOL once it has compiled; LIBRARY once its
# definition is found; CAUSE and REASON once it has failed.

include_guard(GLOBAL)

function(_ixbridge_probe_set index field value)
  set_property(GLOBAL PROPERTY _IXBRIDGE_CANDIDATE_${index}_${field} "${value}")
endfunction()

function(_ixbridge_probe_get out index field)
  get_property(value GLOBAL PROPERTY _IXBRIDGE_CANDIDATE_${index}_${field})
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

function(_ixbridge_probe_add index variable name type)
  if(NOT name MATCHES "^(::)?[A-Za-z_][A-Za-z0-9_]*(::[A-Za-z_][A-Za-z0-9_]*)*$"
     OR (arg_LANGUAGE STREQUAL "C" AND name MATCHES "::"))
    message(FATAL_ERROR "check_bridge_symbols: '${name}' is not a name in ${arg_LANGUAGE}. "
                        "Write SYMBOL <variable> <name> \"<type>\".")
  endif()
  string(REGEX REPLACE "^::" "" name "${name}")
  string(REGEX REPLACE "[\r\n]+" " " type "${type}")
  _ixbridge_probe_set(${index} VARIABLE "${variable}")
  _ixbridge_probe_set(${index} NAME "${name}")
  _ixbridge_probe_set(${index} TYPE "${type}")
  foreach(field SYMBOL LIBRARY CAUSE REASON)
    _ixbridge_probe_set(${index} ${field} "")
  endforeach()
endfunction()

# _ixbridge_probe_fail(<cause> <reason> <index>...)
function(_ixbridge_probe_fail cause reason)
  foreach(index IN LISTS ARGN)
    _ixbridge_probe_set(${index} CAUSE "${cause}")
    _ixbridge_probe_set(${index} REASON "${reason}")
  endforeach()
endfunction()

# _ixbridge_probe_standing(<out> <index>...): those that have not failed.
function(_ixbridge_probe_standing out)
  set(standing "")
  foreach(index IN LISTS ARGN)
    _ixbridge_probe_get(cause ${index} CAUSE)
    if(cause STREQUAL "")
      list(APPEND standing ${index})
    endif()
  endforeach()
  set(${out} "${standing}" PARENT_SCOPE)
endfunction()

function(_ixbridge_probe_halve out_first out_second)
  list(LENGTH ARGN count)
  math(EXPR half "${count} / 2")
  list(SUBLIST ARGN 0 ${half} first)
  list(SUBLIST ARGN ${half} -1 second)
  set(${out_first} "${first}" PARENT_SCOPE)
  set(${out_second} "${second}" PARENT_SCOPE)
endfunction()

# _ixbridge_probe_save(<out> <index>...): CMake code that restores what is known of them.
function(_ixbridge_probe_save out)
  set(code "")
  foreach(index IN LISTS ARGN)
    foreach(field SYMBOL LIBRARY CAUSE REASON)
      _ixbridge_probe_get(value ${index} ${field})
      string(REGEX REPLACE "([\\\"$])" "\\\\\\1" value "${value}")
      string(APPEND code "_ixbridge_probe_set(${index} ${field} \"${value}\")\n")
    endforeach()
  endforeach()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()
