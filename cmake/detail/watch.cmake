# _ixbridge_watch(<path>...)
#   Says that an answer of this configure rests on these paths, which may be absent. If one becomes
#   newer, appears or vanishes, the next build configures again by itself. Make and Ninja cannot see
#   a downgrade or a repointed link, so every target also waits for ixbridge_guard (guard.cmake).

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/at_end.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/files.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/stamp.cmake")
set_property(GLOBAL PROPERTY _IXBRIDGE_GUARD "${CMAKE_CURRENT_LIST_DIR}/guard.cmake")

function(_ixbridge_watch)
  if(CMAKE_SCRIPT_MODE_FILE)
    return()
  endif()
  _ixbridge_add_guard()
  # The project may write a scratch file again, or remove it. That would stop every build, so a path
  # in the build folder is stamped when configure ends.
  _ixbridge_below_pattern(in_build "${CMAKE_BINARY_DIR}")
  set(own ${ARGN})
  set(others ${ARGN})
  list(FILTER own INCLUDE REGEX "${in_build}")
  list(FILTER others EXCLUDE REGEX "${in_build}")
  set_property(TARGET ixbridge_guard APPEND PROPERTY _IXBRIDGE_OWN_PATHS ${own})
  _ixbridge_stamp_watched(${others})
endfunction()

function(_ixbridge_below_pattern out folder)
  string(REGEX REPLACE "([][^$.*+?|()\\])" "\\\\\\1" folder "${folder}")
  set(${out} "^${folder}(/|$)" PARENT_SCOPE)
endfunction()

function(_ixbridge_stamp_watched)
  get_property(watched TARGET ixbridge_guard PROPERTY _IXBRIDGE_PATHS)
  set(paths ${ARGN})
  list(REMOVE_ITEM paths "" ${watched})
  list(REMOVE_DUPLICATES paths)
  _ixbridge_stamp(stamp ${paths})
  set_property(TARGET ixbridge_guard APPEND PROPERTY _IXBRIDGE_PATHS ${paths})
  set_property(TARGET ixbridge_guard APPEND_STRING PROPERTY _IXBRIDGE_STAMP "${stamp}")
endfunction()

function(_ixbridge_add_guard)
  if(TARGET ixbridge_guard)
    return()
  endif()
  get_property(guard GLOBAL PROPERTY _IXBRIDGE_GUARD)
  add_custom_target(ixbridge_guard ALL
                    COMMAND "${CMAKE_COMMAND}" "-Dbuild=${CMAKE_BINARY_DIR}" -P "${guard}"
                    COMMENT "Checking that what was probed has not changed" VERBATIM)
  set_target_properties(ixbridge_guard PROPERTIES EXCLUDE_FROM_ALL OFF)

  # Only a configure that succeeds gets as far as generating the list again.
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge")
  file(REMOVE "${folder}/watched.txt")
  file(GENERATE OUTPUT "${folder}/watched.txt"
       CONTENT "$<TARGET_PROPERTY:ixbridge_guard,_IXBRIDGE_PATHS>
$<TARGET_PROPERTY:ixbridge_guard,_IXBRIDGE_STAMP>end\n")
  file(WRITE "${folder}/configure-again" "")
  _ixbridge_at_end(_ixbridge_finish_watch)
endfunction()

# Hands the watched paths to the build tool, except those that would harm it. The guard has all.
function(_ixbridge_finish_watch)
  _ixbridge_guard_directory("${CMAKE_SOURCE_DIR}")
  get_property(own TARGET ixbridge_guard PROPERTY _IXBRIDGE_OWN_PATHS)
  _ixbridge_stamp_watched(${own})
  get_property(stamp TARGET ixbridge_guard PROPERTY _IXBRIDGE_STAMP)
  string(REPLACE "\n" ";" present "${stamp}")
  # CMake writes a path into its scripts and into build.ninja without escaping these characters.
  list(FILTER present EXCLUDE REGEX "[\"$\\|]")
  set(absent ${present})
  list(FILTER absent INCLUDE REGEX " absent$")
  list(TRANSFORM absent REPLACE "^/(.*) absent$" "\\1")
  list(TRANSFORM absent REPLACE "([*?[])" "[\\1]")
  if(absent)
    _ixbridge_glob(unused / ${absent} CONFIGURE_DEPENDS)
  endif()

  list(FILTER present EXCLUDE REGEX " absent$|^$")
  list(TRANSFORM present REPLACE " [^ ]+ [^ ]+$" "")
  # A file in the build folder may be a target's output, which Ninja refuses as an input here.
  get_filename_component(build "${CMAKE_BINARY_DIR}" REALPATH)
  _ixbridge_below_pattern(in_build "${build}")
  list(FILTER present EXCLUDE REGEX "${in_build}")
  # A time in the future would make Ninja configure again without end.
  set(now "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/configure-again")
  file(TOUCH "${now}")
  foreach(path IN LISTS present)
    if(NOT "${now}" IS_NEWER_THAN "${path}" OR NOT EXISTS "${path}")
      list(REMOVE_ITEM present "${path}")
    endif()
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${now}" ${present})
endfunction()

function(_ixbridge_guard_directory directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  get_property(earlier TARGET ixbridge_guard PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  list(REMOVE_ITEM targets ixbridge_guard ${earlier})
  foreach(target IN LISTS targets)
    add_dependencies(${target} ixbridge_guard)
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _ixbridge_guard_directory("${child}")
  endforeach()
endfunction()
