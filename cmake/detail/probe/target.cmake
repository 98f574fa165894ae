# The settings that a target's sources are compiled with, in a form that a probe can take.

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/commands.cmake")

# _ixbridge_target_setting(<out> <target> <property>): its own values, then its libraries'.
function(_ixbridge_target_setting out target name)
  get_property(values TARGET ${target} PROPERTY ${name})
  if(name STREQUAL "COMPILE_DEFINITIONS") # CMake copies a directory's other settings to the target.
    get_target_property(directory ${target} SOURCE_DIR)
    get_property(inherited DIRECTORY "${directory}" PROPERTY ${name})
    list(APPEND values ${inherited})
  endif()
  _ixbridge_linked_targets(libraries ${target} BUILD_INTERFACE)
  foreach(library IN LISTS libraries)
    get_property(passed_on TARGET ${library} PROPERTY INTERFACE_${name})
    list(APPEND values ${passed_on})
  endforeach()
  string(REGEX REPLACE "\\$<BUILD_INTERFACE:([^$>]*)>" "\\1" values "${values}")
  # Those name targets that the try_compile() project does not have.
  list(FILTER values EXCLUDE REGEX "\\$<TARGET_")
  if(name STREQUAL "COMPILE_OPTIONS") # These change no symbol, and need a runtime at the link.
    string(REGEX REPLACE "(-fsanitize|-fprofile-|-ftest-coverage|--coverage)[^;> ]*" "" values
                         "${values}")
  elseif(name STREQUAL "INCLUDE_DIRECTORIES") # It refuses a folder that the build has yet to make.
    foreach(folder IN LISTS values)
      if(folder MATCHES "^/[^$>]*$" AND NOT EXISTS "${folder}")
        list(REMOVE_ITEM values "${folder}")
      endif()
    endforeach()
  endif()
  set(${out} "${values}" PARENT_SCOPE)
endfunction()

# _ixbridge_probe_like_target(<out library> <out digest> <target>): an imported target that passes
# on what the target has by now. It also sets the caller's language standards to the target's.
function(_ixbridge_probe_like_target out out_digest target)
  _ixbridge_probe_new_target(copy)
  set(all "")
  foreach(name COMPILE_DEFINITIONS COMPILE_FEATURES COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    _ixbridge_target_setting(values ${target} ${name})
    set_property(TARGET ${copy} PROPERTY INTERFACE_${name} "${values}")
    string(APPEND all "${values}\n")
  endforeach()
  get_property(flags TARGET ${target} PROPERTY COMPILE_FLAGS)
  if(flags)
    set_property(TARGET ${copy} APPEND PROPERTY INTERFACE_COMPILE_OPTIONS "SHELL:${flags}")
  endif()
  foreach(name C_STANDARD C_EXTENSIONS CXX_STANDARD CXX_EXTENSIONS)
    get_property(value TARGET ${target} PROPERTY ${name})
    if(DEFINED value)
      set(CMAKE_${name} "${value}" PARENT_SCOPE)
    endif()
    string(APPEND all "${value}\n")
  endforeach()
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  foreach(name C_FLAGS C_FLAGS_${type} CXX_FLAGS CXX_FLAGS_${type})
    string(APPEND all "${CMAKE_${name}}\n")
  endforeach()
  string(SHA1 digest "${all}${flags}")
  set(${out} ${copy} PARENT_SCOPE)
  set(${out_digest} ${digest} PARENT_SCOPE)
endfunction()
