# What bridge_verify() runs at build and install time. The upper-case variables are its arguments.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/../checker.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../guard.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/padding.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/staging.cmake")

# In a scope of its own, since a request sets variables.
function(_ixbridge_run_request request)
  include("${request}")
endfunction()

function(_ixbridge_verify_arguments out_search out_all)
  set(arguments "")
  _ixbridge_repeat_flag(arguments -L ${LIBRARY_DIRECTORIES})
  _ixbridge_repeat_flag(arguments --preload ${PRELOAD})
  _ixbridge_repeat_flag(arguments --sysroot ${SYSROOT})
  _ixbridge_repeat_flag(arguments --python ${PYTHON})
  # With a snapshot, an absolute path would mean the target's program and not the project's own.
  string(FIND "${HOST}" "${build_tree}/" position)
  if(SYSROOT AND position EQUAL 0)
    get_filename_component(here "${CMAKE_CURRENT_BINARY_DIR}" REALPATH)
    file(RELATIVE_PATH HOST "${here}" "${HOST}")
    set(HOST "./${HOST}")
  endif()
  _ixbridge_repeat_flag(arguments --host ${HOST})
  set(${out_search} "${arguments}" PARENT_SCOPE)
  _ixbridge_repeat_flag(arguments --provided ${PROVIDED})
  _ixbridge_repeat_flag(arguments --manifest ${MANIFEST})
  _ixbridge_repeat_flag(arguments --tier ${TIER})
  _ixbridge_repeat_flag(arguments --arch ${ARCH})
  if(LOAD AND NOT why_not_run)
    list(APPEND arguments --load)
  endif()
  if(IMPORT AND NOT why_not_run)
    list(APPEND arguments --import)
  endif()
  set(${out_all} ${arguments} ${OPTIONS} PARENT_SCOPE)
endfunction()

# A pass without LOAD or IMPORT proves less than the project asked for, so its verdict says so.
function(_ixbridge_say_skipped name)
  foreach(check IN ITEMS LOAD IMPORT)
    if(${check} AND why_not_run)
      string(TOLOWER ${check} word)
      message(STATUS "${name}: the ${word} check was skipped, since ${why_not_run}. "
                     "Run `bridgecheck verify --${word}` on it where it will be used.")
    endif()
  endforeach()
endfunction()

# For a file that has failed with these arguments: the way out, if the want of a card may be the
# cause. That is so if it passes every check that runs nothing.
function(_ixbridge_cardless_advice out)
  set(${out} "" PARENT_SCOPE)
  set(static ${ARGN})
  list(REMOVE_ITEM static --load --import)
  file(GLOB cards /dev/iluvatar[0-9]* /dev/nvidia[0-9]*)
  if(cards OR static STREQUAL ARGN)
    return()
  endif()
  execute_process(COMMAND "${checker}" verify ${static} RESULT_VARIABLE status OUTPUT_QUIET
                  ERROR_QUIET)
  if(status EQUAL 0)
    set(${out} "\nIt failed only when it was loaded, and this host has no card. If a library \
needs one to load, configure with -DIXBRIDGE_LOAD_CHECK=OFF, and run ixbridge-trial on the card."
        PARENT_SCOPE)
  endif()
endfunction()

function(_ixbridge_verify_built file record)
  _ixbridge_verify_arguments(search arguments)
  _ixbridge_has_padding(padded "${file}" "${readelf}" "${build_tree}")
  if(padded)
    execute_process(COMMAND "${checker}" verify --lines ${search} "${file}" OUTPUT_VARIABLE output
                    ERROR_QUIET)
    _ixbridge_only_own_empty_entry(only_padding "${output}" "${file}")
    if(only_padding)
      list(APPEND arguments --ignore unsafe-rpath/empty)
    endif()
  endif()
  execute_process(COMMAND "${checker}" verify ${arguments} "${file}" RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    _ixbridge_cardless_advice(advice ${arguments} "${file}")
    file(RENAME "${file}" "${file}.rejected")
    message(FATAL_ERROR "The file did not verify, and is kept as ${file}.rejected${advice}")
  endif()
  file(REMOVE "${file}.rejected")
  get_filename_component(name "${file}" NAME)
  _ixbridge_say_skipped("${name}")

  execute_process(COMMAND "${checker}" deps --lines ${search} "${file}" OUTPUT_VARIABLE output
                  ERROR_QUIET)
  _ixbridge_loaded_files(files "${output}")
  list(APPEND files ${MANIFEST} ${HOST} "${CMAKE_CURRENT_LIST_FILE}")
  _ixbridge_stamp(stamp ${files})
  file(WRITE "${record}" "${files}\n${stamp}")
endfunction()

# `cmake --install` builds nothing, so it would take whatever an earlier build left.
function(_ixbridge_require_sound_build file configuration records)
  # After a failed build, CMake would only say that the file is missing.
  if(EXISTS "${file}.rejected" AND NOT EXISTS "${file}")
    _ixbridge_verify_arguments(search arguments)
    list(REMOVE_ITEM arguments --load --import)
    execute_process(COMMAND "${checker}" verify ${arguments} "${file}.rejected")
    _ixbridge_stop_install("${file} did not verify when it was built, so nothing was installed.")
  endif()
  _ixbridge_stale_reason(reason "${build_tree}")
  foreach(record IN LISTS records)
    if(NOT reason AND NOT EXISTS "${record}-${configuration}")
      set(reason "${file} has not been verified since it or a library of its own last changed")
    endif()
  endforeach()
  if(reason)
    _ixbridge_stop_install("${reason}, so nothing was installed. Build again first.")
  endif()
endfunction()

# bridgecheck's options for an install of <destdir> and then of the other stages. The target has
# this machine's folders, the SDK's among them. With no DESTDIR it is this very machine, and so the
# files under the prefix stay, whichever package owns them.
function(_ixbridge_install_options out prefix destdir)
  set(options --ignore-environment --ldconfig --on-target /)
  if(destdir STREQUAL "")
    list(APPEND options --on-target "${prefix}")
  endif()
  set(stages ${destdir} ${ARGN})
  list(REMOVE_DUPLICATES stages)
  foreach(stage IN LISTS stages)
    get_filename_component(stage "${stage}" ABSOLUTE)
    if(IS_DIRECTORY "${stage}")
      list(APPEND options --destdir "${stage}")
    endif()
  endforeach()
  set(${out} "${options}" PARENT_SCOPE)
endfunction()

# With a SYSROOT and no DESTDIR, the prefix is copied to the target afterwards. So the libraries
# that the prefix holds on this machine, where $ORIGIN leads, go along.
function(_ixbridge_bundled_folders out home)
  set(folders "")
  foreach(entry IN LISTS run_path)
    string(REGEX REPLACE "^\\$(ORIGIN|{ORIGIN})" "${home}" folder "${entry}")
    if(NOT folder STREQUAL entry AND IS_DIRECTORY "${folder}")
      list(APPEND folders "${folder}")
    endif()
  endforeach()
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

function(_ixbridge_verify_staged name)
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  list(TRANSFORM home PREPEND "${prefix}/" REGEX "^[^/]")
  list(TRANSFORM home REPLACE "/+" "/")
  set(destdir "${_ixbridge_destdir}")
  if(DEFINED _ixbridge_whole_scratch)
    set(destdir "${_ixbridge_whole_destdir}")
  endif()
  _ixbridge_install_options(install "${prefix}" "${destdir}" ${_ixbridge_destdir}
                            "${_ixbridge_scratch}")
  if(SYSROOT AND destdir STREQUAL "")
    _ixbridge_bundled_folders(bundled "${home}")
    list(APPEND LIBRARY_DIRECTORIES ${bundled})
  endif()
  _ixbridge_verify_arguments(search arguments)
  _ixbridge_repeat_flag(arguments --forbid-rpath "${build_tree}" ${_ixbridge_forbidden})

  message(STATUS "Verifying: ${destdir}${home}/${name}")
  execute_process(
    COMMAND "${checker}" verify ${arguments} ${install} "${_ixbridge_scratch}${home}/${name}"
    RESULT_VARIABLE status)
  if("${home}/${name}" IN_LIST _ixbridge_installed)
    _ixbridge_stop_install("${name} was installed before it was verified. \
Call bridge_verify(INSTALL_DESTINATION) before install(TARGETS).")
  elseif(NOT status EQUAL 0)
    _ixbridge_stop_install("${name} did not verify as it would be installed, so it was not. \
A file that was there before is untouched.")
  endif()
  _ixbridge_say_skipped("${name}")
  # install(TARGETS) will write over the old file, so first show that the new one has room.
  if(DEFINED _ixbridge_files AND EXISTS "${_ixbridge_destdir}${home}/${name}")
    _ixbridge_copy_beside(copy "${_ixbridge_scratch}" "${_ixbridge_destdir}" "${home}/${name}")
    file(REMOVE "${copy}")
  endif()
  file(REMOVE_RECURSE "${_ixbridge_scratch}")
endfunction()
