# The inputs of a search: the rules of search_rules.txt, and the environment.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../files.cmake")

set_property(GLOBAL PROPERTY _IXBRIDGE_FIND_DIR "${CMAKE_CURRENT_LIST_DIR}")

# _ixbridge_rule(<out> <name>): the values of one rule, as a list.
function(_ixbridge_rule out name)
  get_property(folder GLOBAL PROPERTY _IXBRIDGE_FIND_DIR)
  file(STRINGS "${folder}/search_rules.txt" lines REGEX "^${name} ")
  list(TRANSFORM lines REPLACE "^${name} +" "")
  string(REGEX MATCHALL "[^ ;]+" values "${lines}")
  set(${out} "${values}" PARENT_SCOPE)
endfunction()

# _ixbridge_environment(<out> <name>): a variable of the environment, or else its last value in
# this build folder. `cmake --build` may configure again from a shell that lacks it.
function(_ixbridge_environment out name)
  if(DEFINED ENV{${name}})
    set(_IXBRIDGE_ENV_${name} "$ENV{${name}}" CACHE INTERNAL "${name} as it was last seen")
  endif()
  set(${out} "$CACHE{_IXBRIDGE_ENV_${name}}" PARENT_SCOPE)
endfunction()

# _ixbridge_set_environment(<name> <value>): for the next process. An empty value removes it.
function(_ixbridge_set_environment name value)
  unset(ENV{${name}})
  if(NOT value STREQUAL "")
    set(ENV{${name}} "${value}")
  endif()
endfunction()

# _ixbridge_named_folder(<out> <out name> <rule>): the folder that the user named, and with which
# variable. The rule's first variable may be a CMake variable; all are read from the environment.
function(_ixbridge_named_folder out out_name rule)
  _ixbridge_rule(names ${rule})
  list(GET names 0 source)
  set(folder "${${source}}")
  foreach(name IN LISTS names)
    if(folder STREQUAL "")
      _ixbridge_environment(folder ${name})
      set(source ${name})
    endif()
  endforeach()
  if(NOT folder STREQUAL "")
    get_filename_component(folder "${folder}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
  endif()
  set(${out} "${folder}" PARENT_SCOPE)
  set(${out_name} ${source} PARENT_SCOPE)
endfunction()

# _ixbridge_first_file(<out> <folder> <pattern>...): the first match that is a file, or "".
# A failed bind mount leaves a folder where a file belongs, and an uninstall a dangling link.
function(_ixbridge_first_file out folder)
  set(${out} "" PARENT_SCOPE)
  foreach(pattern IN LISTS ARGN)
    _ixbridge_glob(paths "${folder}" "${pattern}")
    foreach(path IN LISTS paths)
      if(EXISTS "${path}" AND NOT IS_DIRECTORY "${path}")
        set(${out} "${path}" PARENT_SCOPE)
        return()
      endif()
    endforeach()
  endforeach()
endfunction()

# _ixbridge_rule_file(<out> <root> <rule>): the first file under a root that a rule names, or "".
function(_ixbridge_rule_file out root rule)
  _ixbridge_rule(patterns ${rule})
  _ixbridge_first_file(path "${root}" ${patterns})
  set(${out} "${path}" PARENT_SCOPE)
endfunction()
