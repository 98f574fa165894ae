# Reading the checker's output. tools.cmake finds the checker.
#
# _ixbridge_unescape(<var>)
#   Decodes, in place, one field of the checker's --lines format.
#
# _ixbridge_records(<out> <output> <kind>)
#   The records of one kind in --lines output, as a list.
#
# _ixbridge_fields(<record> <var>...)
#   Sets each variable to the record's next field, decoded.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/tools.cmake")

function(_ixbridge_unescape variable)
  set(_text "${${variable}}")
  string(REGEX MATCHALL "%[0-9A-Fa-f][0-9A-Fa-f]" _codes "${_text}")
  list(REMOVE_DUPLICATES _codes)
  # The percent sign goes last, or it would join what follows into another code.
  list(REMOVE_ITEM _codes %25 %00)
  foreach(_code IN LISTS _codes)
    string(REPLACE "%" "0x" _number "${_code}")
    math(EXPR _number "${_number}")
    string(ASCII ${_number} _character)
    string(REPLACE "${_code}" "${_character}" _text "${_text}")
  endforeach()
  string(REPLACE "%25" "%" _text "${_text}")
  set(${variable} "${_text}" PARENT_SCOPE)
endfunction()

function(_ixbridge_records out output kind)
  string(REPLACE "\n" ";" records "${output}")
  list(FILTER records INCLUDE REGEX "^(${kind})\t")
  set(${out} "${records}" PARENT_SCOPE)
endfunction()

function(_ixbridge_fields _record)
  string(REPLACE "\t" ";" _fields "${_record}")
  list(POP_FRONT _fields)
  foreach(_name IN LISTS ARGN)
    set(_field "")
    list(POP_FRONT _fields _field)
    if(_field MATCHES "%")
      _ixbridge_unescape(_field)
    endif()
    set(${_name} "${_field}" PARENT_SCOPE)
  endforeach()
endfunction()

# _ixbridge_loaded_files(<out> <output of `deps --lines`>): the paths of the libraries found.
function(_ixbridge_loaded_files out output)
  _ixbridge_records(files "${output}" "library\t[^\t]*\t[^\t]+")
  list(TRANSFORM files REPLACE "^library\t[^\t]*\t([^\t]+)\t.*" "\\1")
  _ixbridge_unescape(files)
  set(${out} "${files}" PARENT_SCOPE)
endfunction()
