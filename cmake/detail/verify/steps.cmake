# What bridge_verify() runs at build and install time. The upper-case variables are its arguments.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/../checker.cmake")

function(_ixbridge_verify_arguments out_search out_all)
  set(arguments "")
  _ixbridge_repeat_flag(arguments -L ${LIBRARY_DIRECTORIES})
  _ixbridge_repeat_flag(arguments --preload ${PRELOAD})
  _ixbridge_repeat_flag(arguments --sysroot ${SYSROOT})
  _ixbridge_repeat_flag(arguments --python ${PYTHON})
  set(${out_search} "${arguments}" PARENT_SCOPE)
  _ixbridge_repeat_flag(arguments --provided ${PROVIDED})
  _ixbridge_repeat_flag(arguments --manifest ${MANIFEST})
  _ixbridge_repeat_flag(arguments --tier ${TIER})
  _ixbridge_repeat_flag(arguments --arch ${ARCH})
  if(LOAD)
    list(APPEND arguments --load)
  endif()
  if(IMPORT)
    list(APPEND arguments --import)
  endif()
  set(${out_all} ${arguments} ${OPTIONS} PARENT_SCOPE)
endfunction()

function(_ixbridge_verify_built file folder)
  _ixbridge_verify_arguments(search arguments)
  execute_process(COMMAND "${checker}" verify ${arguments} "${file}" RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    file(RENAME "${file}" "${file}.rejected")
    message(FATAL_ERROR "The file did not verify, and is kept as ${file}.rejected")
  endif()
  file(REMOVE "${file}.rejected")

  execute_process(COMMAND "${checker}" deps --lines ${search} "${file}" OUTPUT_VARIABLE output
                  ERROR_QUIET)
  _ixbridge_loaded_files(files "${output}")
  list(APPEND files ${MANIFEST})
  _ixbridge_stamp(stamp ${files})
  file(WRITE "${folder}/libraries.cmake"
       "_ixbridge_stamp(stamp [==[${files}]==])\n"
       "if(NOT stamp STREQUAL [==[${stamp}]==])\n"
       "  file(TOUCH [==[${folder}/libraries-changed]==])\n"
       "endif()\n")
endfunction()

# After a failed build, CMake would only say that the file is missing.
function(_ixbridge_explain_rejected file)
  if(EXISTS "${file}.rejected" AND NOT EXISTS "${file}")
    _ixbridge_verify_arguments(search arguments)
    list(REMOVE_ITEM arguments --load --import)
    execute_process(COMMAND "${checker}" verify ${arguments} "${file}.rejected")
    message(FATAL_ERROR "${file} did not verify when it was built, so nothing was installed.")
  endif()
endfunction()

function(_ixbridge_staging_begin explain_rejected)
  include("${explain_rejected}")
  execute_process(COMMAND mktemp -d RESULT_VARIABLE status OUTPUT_VARIABLE scratch
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "No scratch folder to verify the install in. Set TMPDIR to a writable one.")
  endif()
  set(_ixbridge_scratch "${scratch}" PARENT_SCOPE)
  set(_ixbridge_destdir "$ENV{DESTDIR}" PARENT_SCOPE)
  set(_ixbridge_installed "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
  set(ENV{DESTDIR} "${scratch}")
  # Under DESTDIR, CMake's strip and run-path steps miss a file whose prefix is relative.
  set(_ixbridge_prefix "${CMAKE_INSTALL_PREFIX}" PARENT_SCOPE)
  if(CMAKE_INSTALL_PREFIX MATCHES "^[^/]")
    get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
    set(CMAKE_INSTALL_PREFIX "${prefix}" PARENT_SCOPE)
  endif()
endfunction()

function(_ixbridge_staging_end request)
  set(ENV{DESTDIR} "${_ixbridge_destdir}")
  set(CMAKE_INSTALL_MANIFEST_FILES "${_ixbridge_installed}" PARENT_SCOPE)
  set(CMAKE_INSTALL_PREFIX "${_ixbridge_prefix}" PARENT_SCOPE)
  include("${request}")
endfunction()

# Folders that will hold the file's libraries on the target, and are elsewhere for now.
function(_ixbridge_staged_library_folders out home others)
  set(folders "")
  foreach(entry IN LISTS run_path)
    string(REGEX REPLACE "^\\$(ORIGIN|{ORIGIN})" "${home}" entry "${entry}")
    list(APPEND folders "${_ixbridge_scratch}${entry}" "${_ixbridge_destdir}${entry}")
  endforeach()
  if(NOT run_path MATCHES "ORIGIN")
    # The file counts on the loader's own folders, as a distribution's packages do.
    list(TRANSFORM others PREPEND "${_ixbridge_scratch}")
    list(APPEND folders ${others})
  endif()
  set(existing "")
  foreach(folder IN LISTS folders)
    get_filename_component(folder "${folder}" ABSOLUTE)
    if(IS_DIRECTORY "${folder}")
      list(APPEND existing "${folder}")
    endif()
  endforeach()
  set(${out} "${existing}" PARENT_SCOPE)
endfunction()

function(_ixbridge_verify_staged name)
  list(TRANSFORM destinations PREPEND "${CMAKE_INSTALL_PREFIX}/" REGEX "^[^/]")
  list(TRANSFORM destinations REPLACE "/+" "/")
  list(POP_FRONT destinations home)
  _ixbridge_staged_library_folders(folders "${home}" "${destinations}")
  list(APPEND LIBRARY_DIRECTORIES ${folders})
  _ixbridge_verify_arguments(search arguments)
  _ixbridge_repeat_flag(arguments --forbid-rpath "${build_tree}" ${_ixbridge_forbidden})

  message(STATUS "Verifying: ${_ixbridge_destdir}${home}/${name}")
  execute_process(
    COMMAND "${checker}" verify ${arguments} --ignore-environment
            "${_ixbridge_scratch}${home}/${name}"
    RESULT_VARIABLE status)
  file(REMOVE_RECURSE "${_ixbridge_scratch}")
  if("${home}/${name}" IN_LIST _ixbridge_installed)
    message(FATAL_ERROR "${name} was installed before it was verified. "
                        "Call bridge_verify(INSTALL_DESTINATION) before install(TARGETS).")
  elseif(NOT status EQUAL 0)
    message(FATAL_ERROR "${name} did not verify as it would be installed, so it was not. "
                        "A file that was there before is untouched.")
  endif()
endfunction()
