# What is known of each symbol of the running check_bridge_symbols() call, by its index:
#
#   NAME, TYPE      from the call; SCOPE and LEAF are the name's two parts
#   FORM            how it is put to the compiler; see forms.cmake
#   STAGE           the last one that it passed: asked, compiled, defined, linked, loads; or failed
#   SYMBOL, LIBRARY once it is compiled; once it is defined
#   CAUSE, REASON   once it has failed
#
# Only `loads` is a yes, so a stage that never ran leaves a no.

include_guard(GLOBAL)

function(_ixbridge_probe_set index field value)
  set_property(GLOBAL PROPERTY _IXBRIDGE_SYMBOL_${index}_${field} "${value}")
endfunction()

# _ixbridge_probe_get(<index> <field>...): sets a variable of each field's name.
macro(_ixbridge_probe_get index)
  foreach(_field ${ARGN})
    get_property(${_field} GLOBAL PROPERTY _IXBRIDGE_SYMBOL_${index}_${_field})
  endforeach()
endmacro()

# Splits a name at its last "::" that is in no template's arguments and no operator's name.
function(_ixbridge_probe_split_name out_scope out_leaf name)
  set(scope "")
  string(REPLACE "::" ";" parts "${name}")
  list(POP_FRONT parts leaf)
  foreach(part IN LISTS parts)
    string(REGEX REPLACE "[^<]" "" opened "${leaf}")
    string(REGEX REPLACE "[^>]" "" closed "${leaf}")
    string(REPLACE ">" "<" closed "${closed}")
    if(opened STREQUAL closed AND NOT leaf MATCHES "^operator ")
      string(APPEND scope "::${leaf}")
      set(leaf "${part}")
    else()
      string(APPEND leaf "::${part}")
    endif()
  endforeach()
  set(${out_scope} "${scope}" PARENT_SCOPE)
  set(${out_leaf} "${leaf}" PARENT_SCOPE)
endfunction()

function(_ixbridge_probe_add index language name type)
  set(word "[A-Za-z_][A-Za-z0-9_]*")
  set(pattern "^${word}$")
  if(language STREQUAL "CXX")
    set(arguments "<[][A-Za-z0-9_:<>,*&() -]*>")
    set(operator "operator( *(\\(\\)|\\[\\]|[-+*/%^&|~!=<>,]+)| [][A-Za-z0-9_:<>,*& ]+)")
    set(pattern "^(::)?(${word}(${arguments})?::)*(~?${word}|${operator})( *${arguments})?$")
  endif()
  if(NOT name MATCHES "${pattern}")
    message(FATAL_ERROR "check_bridge_symbols: '${name}' is not a name in ${language}. "
                        "Write SYMBOL <variable> <name> \"<type>\".")
  endif()
  string(REGEX REPLACE "^::" "" NAME "${name}")
  string(REGEX REPLACE "[\r\n]+" " " TYPE "${type}")
  _ixbridge_probe_split_name(SCOPE LEAF "${NAME}")
  set(FORM own)
  set(STAGE asked)
  foreach(field NAME TYPE SCOPE LEAF FORM STAGE)
    set_property(GLOBAL PROPERTY _IXBRIDGE_SYMBOL_${index}_${field} "${${field}}")
  endforeach()
  foreach(field SYMBOL LIBRARY CAUSE REASON)
    set_property(GLOBAL PROPERTY _IXBRIDGE_SYMBOL_${index}_${field} "")
  endforeach()
endfunction()

# _ixbridge_probe_mark(<stage> <cause> <reason> <index>...)
function(_ixbridge_probe_mark stage cause reason)
  foreach(index IN LISTS ARGN)
    set_property(GLOBAL PROPERTY _IXBRIDGE_SYMBOL_${index}_STAGE ${stage})
    set_property(GLOBAL PROPERTY _IXBRIDGE_SYMBOL_${index}_CAUSE "${cause}")
    set_property(GLOBAL PROPERTY _IXBRIDGE_SYMBOL_${index}_REASON "${reason}")
  endforeach()
endfunction()

# _ixbridge_probe_pass(<stage> <index>...)
function(_ixbridge_probe_pass stage)
  _ixbridge_probe_mark(${stage} "" "" ${ARGN})
endfunction()

# _ixbridge_probe_fail(<cause> <reason> <index>...)
function(_ixbridge_probe_fail cause reason)
  _ixbridge_probe_mark(failed "${cause}" "${reason}" ${ARGN})
endfunction()

# No answer can be had, and a "no" would be taken for one.
function(_ixbridge_probe_refuse index why)
  _ixbridge_probe_get(${index} NAME TYPE)
  message(FATAL_ERROR "check_bridge_symbols: ${NAME} cannot be probed as ${TYPE}: ${why}")
endfunction()

# _ixbridge_probe_where(<out> <field> <value> <index>...): those whose field has that value.
function(_ixbridge_probe_where out field value)
  set(found "")
  foreach(index IN LISTS ARGN)
    get_property(own GLOBAL PROPERTY _IXBRIDGE_SYMBOL_${index}_${field})
    if("${own}" STREQUAL value)
      list(APPEND found ${index})
    endif()
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

function(_ixbridge_probe_halve out_first out_second)
  list(LENGTH ARGN count)
  math(EXPR half "${count} / 2")
  list(SUBLIST ARGN 0 ${half} first)
  list(SUBLIST ARGN ${half} -1 second)
  set(${out_first} "${first}" PARENT_SCOPE)
  set(${out_second} "${second}" PARENT_SCOPE)
endfunction()

# _ixbridge_probe_save(<out> <index>...): CMake code that restores what was found out.
function(_ixbridge_probe_save out)
  set_property(GLOBAL PROPERTY _IXBRIDGE_TEXT "")
  foreach(index IN LISTS ARGN)
    foreach(field FORM STAGE SYMBOL LIBRARY CAUSE REASON)
      get_property(value GLOBAL PROPERTY _IXBRIDGE_SYMBOL_${index}_${field})
      string(REGEX REPLACE "([\\\"$])" "\\\\\\1" value "${value}")
      set_property(GLOBAL APPEND_STRING PROPERTY _IXBRIDGE_TEXT
                   "_ixbridge_probe_set(${index} ${field} \"${value}\")\n")
    endforeach()
  endforeach()
  get_property(code GLOBAL PROPERTY _IXBRIDGE_TEXT)
  set(${out} "${code}" PARENT_SCOPE)
endfunction()
