# An install goes to a scratch folder first, under another DESTDIR. CMake's own rules then strip a
# file and set its run path exactly as they would have, and nothing that works is touched yet.
#
# _ixbridge_staging_begin(<name>), _ixbridge_staging_end(<name>)
#   In between, installs go to <name>_scratch. <name>_destdir and <name>_installed keep the DESTDIR
#   and the list of installed files from before, and afterwards <name>_files lists the staged ones.
#
# _ixbridge_install_begin(), _ixbridge_install_end()
#   The files that are installed in between all take their places, or none does.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)

function(_ixbridge_staging_begin name)
  execute_process(COMMAND mktemp -d RESULT_VARIABLE status OUTPUT_VARIABLE scratch
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0 OR NOT scratch MATCHES "[^/]")
    _ixbridge_stop_install("No scratch folder to install into. Set TMPDIR to a writable one.")
  endif()
  get_filename_component(scratch "${scratch}" ABSOLUTE)
  set_property(GLOBAL APPEND PROPERTY _IXBRIDGE_SCRATCH "${scratch}")
  set(${name}_scratch "${scratch}" PARENT_SCOPE)
  set(${name}_destdir "$ENV{DESTDIR}" PARENT_SCOPE)
  set(${name}_installed "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
  set(CMAKE_INSTALL_MANIFEST_FILES "" PARENT_SCOPE)
  set(ENV{DESTDIR} "${scratch}")
  # Under DESTDIR, CMake's strip and run-path steps miss a file whose prefix is relative.
  set(${name}_prefix "${CMAKE_INSTALL_PREFIX}" PARENT_SCOPE)
  if(CMAKE_INSTALL_PREFIX MATCHES "^[^/]")
    get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
    set(CMAKE_INSTALL_PREFIX "${prefix}" PARENT_SCOPE)
  endif()
endfunction()

macro(_ixbridge_staging_end name)
  set(ENV{DESTDIR} "${${name}_destdir}")
  set(${name}_files "${CMAKE_INSTALL_MANIFEST_FILES}")
  set(CMAKE_INSTALL_MANIFEST_FILES "${${name}_installed}")
  set(CMAKE_INSTALL_PREFIX "${${name}_prefix}")
endmacro()

function(_ixbridge_stop_install reason)
  get_property(folders GLOBAL PROPERTY _IXBRIDGE_SCRATCH)
  if(folders)
    file(REMOVE_RECURSE ${folders})
  endif()
  message(FATAL_ERROR "${reason}")
endfunction()

# Copies each staged file to a hidden name beside its place. Sets <out> to those names.
function(_ixbridge_copy_beside out scratch destdir)
  set(copies "")
  foreach(file IN LISTS ARGN)
    get_filename_component(folder "${destdir}${file}" DIRECTORY)
    get_filename_component(name "${file}" NAME)
    set(copy "${folder}/.${name}.new")
    list(APPEND copies "${copy}")
    set(status 0)
    if(IS_DIRECTORY "${destdir}${file}" AND NOT IS_SYMLINK "${destdir}${file}")
      set(status 1)
      set(problem "a folder has its name")
    elseif(NOT IS_DIRECTORY "${folder}")
      execute_process(COMMAND mkdir -p -- "${folder}" RESULT_VARIABLE status ERROR_VARIABLE problem)
    endif()
    if(status EQUAL 0)
      execute_process(COMMAND cp -PT --remove-destination --preserve=mode,timestamps --
                              "${scratch}${file}" "${copy}"
                      RESULT_VARIABLE status ERROR_VARIABLE problem)
    endif()
    if(NOT status EQUAL 0)
      file(REMOVE ${copies})
      _ixbridge_stop_install("${destdir}${file} cannot be written, so nothing was installed. \
The files that were there are untouched.\n${problem}")
    endif()
  endforeach()
  set(${out} "${copies}" PARENT_SCOPE)
endfunction()

function(_ixbridge_put_in_place scratch destdir files messages)
  list(REMOVE_DUPLICATES files)
  _ixbridge_copy_beside(copies "${scratch}" "${destdir}" ${files})
  foreach(file IN LISTS files)
    list(POP_FRONT copies copy)
    if(NOT messages STREQUAL "NEVER")
      message(STATUS "Installing: ${destdir}${file}")
    endif()
    file(RENAME "${copy}" "${destdir}${file}")
  endforeach()
  file(REMOVE_RECURSE "${scratch}")
endfunction()

# Each component calls these two, and only the first call counts.
macro(_ixbridge_install_begin)
  if(NOT DEFINED _ixbridge_whole_scratch)
    _ixbridge_staging_begin(_ixbridge_whole)
  endif()
endmacro()

macro(_ixbridge_install_end messages)
  if(DEFINED _ixbridge_whole_scratch)
    _ixbridge_staging_end(_ixbridge_whole)
    _ixbridge_put_in_place("${_ixbridge_whole_scratch}" "${_ixbridge_whole_destdir}"
                           "${_ixbridge_whole_files}" "${messages}")
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES ${_ixbridge_whole_files})
    unset(_ixbridge_whole_scratch)
    unset(_ixbridge_whole_destdir)
  endif()
endmacro()
