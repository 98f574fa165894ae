# _ixbridge_at_end(<function>): calls the function once, in the top directory, after the project's
# last command. Targets can still be changed then, but no language can be enabled.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)

function(_ixbridge_at_end function)
  get_property(wanted GLOBAL PROPERTY _IXBRIDGE_AT_END)
  if(NOT wanted AND CMAKE_VERSION VERSION_LESS 3.19)
    variable_watch(CMAKE_CURRENT_LIST_DIR _ixbridge_end_if_no_file_is_read)
  elseif(NOT wanted)
    # Deferring twice puts the call behind those that the project defers.
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
                   CALL cmake_language DEFER CALL _ixbridge_end)
  endif()
  if(NOT function IN_LIST wanted)
    set_property(GLOBAL APPEND PROPERTY _IXBRIDGE_AT_END ${function})
  endif()
endfunction()

# Before 3.19, the only sign of the end is that CMake empties this variable.
function(_ixbridge_end_if_no_file_is_read variable access value)
  if(access STREQUAL "MODIFIED_ACCESS" AND value STREQUAL "")
    _ixbridge_end()
  endif()
endfunction()

# The calls come in a fixed order, since each stage reads what the earlier ones gave the targets.
function(_ixbridge_end)
  get_property(wanted GLOBAL PROPERTY _IXBRIDGE_AT_END)
  if(_ixbridge_select_again IN_LIST wanted)
    _ixbridge_select_again()
  endif()
  if(_ixbridge_check_uncompiled IN_LIST wanted)
    _ixbridge_check_uncompiled()
  endif()
  if(_ixbridge_finish_extensions IN_LIST wanted)
    _ixbridge_finish_extensions()
  endif()
  if(_ixbridge_finish_device_targets IN_LIST wanted)
    _ixbridge_finish_device_targets()
  endif()
  if(_ixbridge_finish_corex_targets IN_LIST wanted)
    _ixbridge_finish_corex_targets()
  endif()
  if(TARGET ixbridge_guard)
    _ixbridge_finish_watch()
  endif()
endfunction()
