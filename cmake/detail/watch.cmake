# _ixbridge_watch(<path>...)
#   The next build configures again if a path's stamp then differs. CMAKE_CONFIGURE_DEPENDS only
#   sees newer files, so it misses a repointed link and a downgrade.
#
# _ixbridge_before_each_build(<code>)
#   Adds a check, which _ixbridge_stale_reason() of guard.cmake runs. It runs twice: in a hook that
#   can still configure again, and in the target ixbridge_guard, which stops what the hook missed.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/stamp.cmake")
set_property(GLOBAL PROPERTY _IXBRIDGE_GUARD "${CMAKE_CURRENT_LIST_DIR}/guard.cmake")

function(_ixbridge_watch)
  get_property(watched GLOBAL PROPERTY _IXBRIDGE_WATCHED)
  set(paths ${ARGN})
  if(watched)
    list(REMOVE_ITEM paths ${watched})
  endif()
  list(REMOVE_DUPLICATES paths)
  _ixbridge_stamp(stamp ${paths})
  _ixbridge_watch_stamped("${paths}" "${stamp}")
endfunction()

# The same, for paths whose stamp is at hand.
function(_ixbridge_watch_stamped paths stamp)
  _ixbridge_before_each_build(
    "_ixbridge_first_change(change \${caller} \"\${build}\" [==[${paths}]==] [==[${stamp}]==])")
  set_property(GLOBAL APPEND PROPERTY _IXBRIDGE_WATCHED ${paths})
endfunction()

function(_ixbridge_before_each_build code)
  if(NOT CMAKE_SCRIPT_MODE_FILE)
    _ixbridge_add_guard()
    set_property(TARGET ixbridge_guard APPEND_STRING
                 PROPERTY _IXBRIDGE_CHECKS "${code}\nlist(APPEND changes \"\${change}\")\n")
  endif()
endfunction()

function(_ixbridge_add_guard)
  if(TARGET ixbridge_guard)
    return()
  endif()
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge")
  get_property(guard GLOBAL PROPERTY _IXBRIDGE_GUARD)
  add_custom_target(ixbridge_guard ALL
                    COMMAND "${CMAKE_COMMAND}" "-Dbuild=${CMAKE_BINARY_DIR}" -P "${guard}"
                    COMMENT "Checking that what was probed has not changed" VERBATIM)
  set_target_properties(ixbridge_guard PROPERTIES EXCLUDE_FROM_ALL OFF)

  # Only a configure that succeeds gets as far as generating the file again.
  file(REMOVE "${folder}/checks.cmake")
  file(GENERATE OUTPUT "${folder}/checks.cmake"
       CONTENT "$<TARGET_PROPERTY:ixbridge_guard,_IXBRIDGE_CHECKS>\n# end\n")
  file(WRITE "${folder}/configure-again" "")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/configure-again")
  if(NOT CMAKE_SUPPRESS_REGENERATION AND (IXBRIDGE_WATCH_HOOK OR NOT DEFINED IXBRIDGE_WATCH_HOOK))
    _ixbridge_add_hook("${folder}" "${guard}")
  endif()
endfunction()

# The only step that Make and Ninja both run before they load the build rules is the script that
# checks CONFIGURE_DEPENDS globs. CMake copies a pattern into it as it is, so our pattern ends the
# glob and includes a script. A glob result other than the empty one makes CMake configure again.
function(_ixbridge_add_hook folder guard)
  file(WRITE "${folder}/hook.new" "
include([==[${guard}]==] OPTIONAL RESULT_VARIABLE included)
set(NEW_GLOB \"ixbridge's modules have moved\")
if(included)
  _ixbridge_stale_reason(NEW_GLOB hook [==[${CMAKE_BINARY_DIR}]==])
endif()
if(NEW_GLOB)
  message(STATUS \"\${NEW_GLOB}\")
endif()
")
  file(RENAME "${folder}/hook.new" "${folder}/watched.cmake")
  set(pattern [=[/ixbridge-watch")
include("${CMAKE_CURRENT_LIST_DIR}/ixbridge/watched.cmake]=])
  file(GLOB unused CONFIGURE_DEPENDS "${pattern}")
endfunction()
