# _ixbridge_checker(<out>)
#   The path of a bridgecheck that runs on this machine at configure time: IXBRIDGE_BRIDGECHECK,
#   else the one installed with these modules, else a one-off build in the build folder.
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
include("${CMAKE_CURRENT_LIST_DIR}/find/remember.cmake")
set_property(GLOBAL PROPERTY _IXBRIDGE_DETAIL_DIR "${CMAKE_CURRENT_LIST_DIR}")

function(_ixbridge_checker out)
  get_property(checker GLOBAL PROPERTY _IXBRIDGE_CHECKER)
  if(NOT checker)
    get_property(detail GLOBAL PROPERTY _IXBRIDGE_DETAIL_DIR)
    if(IXBRIDGE_BRIDGECHECK OR EXISTS "${detail}/installed.cmake")
      _ixbridge_ready_checker(checker problem)
      if(NOT checker)
        message(FATAL_ERROR "No bridgecheck runs on this machine:${problem}\n"
                            "Set IXBRIDGE_BRIDGECHECK to one that does.")
      endif()
    else()
      get_filename_component(sources "${detail}/../../tools/bridgecheck" ABSOLUTE)
      _ixbridge_checker_build(checker "${sources}")
    endif()
    set_property(GLOBAL PROPERTY _IXBRIDGE_CHECKER "${checker}")
  endif()
  set(${out} "${checker}" PARENT_SCOPE)
endfunction()

# Where a ready tool may be, and the installed planner's digest or "". An install may lack its
# tools, or have them for another machine; those on PATH then serve.
function(_ixbridge_ready_programs out out_digest name)
  get_property(detail GLOBAL PROPERTY _IXBRIDGE_DETAIL_DIR)
  get_filename_component(detail "${detail}" REALPATH)
  set(choices "")
  set(planner_digest "")
  if(IXBRIDGE_BRIDGECHECK)
    get_filename_component(choices "${IXBRIDGE_BRIDGECHECK}/../${name}" ABSOLUTE)
  endif()
  if(EXISTS "${detail}/installed.cmake")
    include("${detail}/installed.cmake")
    get_filename_component(installed "${tools}/${name}" ABSOLUTE BASE_DIR "${detail}")
    get_filename_component(on_path ${name} PROGRAM)
    list(APPEND choices "${installed}" ${on_path})
  endif()
  set(${out} "${choices}" PARENT_SCOPE)
  set(${out_digest} "${planner_digest}" PARENT_SCOPE)
endfunction()

function(_ixbridge_ready_checker out out_problem)
  _ixbridge_ready_programs(choices unused bridgecheck)
  if(IXBRIDGE_BRIDGECHECK)
    get_filename_component(choices "${IXBRIDGE_BRIDGECHECK}" ABSOLUTE)
  endif()
  set(problem "")
  foreach(checker IN LISTS choices)
    execute_process(COMMAND "${checker}" --version TIMEOUT 60 RESULT_VARIABLE status
                    OUTPUT_VARIABLE version ERROR_QUIET)
    if(status EQUAL 0 AND version MATCHES "^bridgecheck ([0-9.]+)")
      # An earlier one lacks options that the modules pass, and passes files that they must fail.
      if(CMAKE_MATCH_1 VERSION_GREATER_EQUAL 0.3)
        set(${out} "${checker}" PARENT_SCOPE)
        return()
      endif()
      set(status "it is of release ${CMAKE_MATCH_1}, and these modules need 0.3 or later")
    elseif(status MATCHES "^[0-9]+$")
      set(status "it does not answer --version as bridgecheck does")
    endif()
    string(APPEND problem "\n  ${checker}: ${status}")
  endforeach()
  set(${out} "" PARENT_SCOPE)
  set(${out_problem} "${problem}" PARENT_SCOPE)
endfunction()

# Makes ixbridge::bridgecheck stand for a checker that the project does not build, if one runs.
function(_ixbridge_import_checker)
  if(NOT TARGET ixbridge::bridgecheck)
    _ixbridge_ready_checker(checker problem)
    if(checker)
      add_executable(ixbridge::bridgecheck IMPORTED ${ARGN})
      set_target_properties(ixbridge::bridgecheck PROPERTIES IMPORTED_LOCATION "${checker}")
    endif()
  endif()
endfunction()

function(_ixbridge_checker_build out sources)
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/checker")
  set(${out} "${folder}/bin/bridgecheck" PARENT_SCOPE)

  _ixbridge_glob(files "${sources}" * ../common/* ../plan/core/* ../../bridge/candidates.txt
                 ../../cmake/detail/find/*.txt ../../cmake/detail/find/*.py RECURSE)
  _ixbridge_recall(built "checker ${files}")
  if(built)
    return()
  endif()
  # What a killed or starved build left there may look up to date.
  file(REMOVE_RECURSE "${folder}")

  message(STATUS "Building bridgecheck for the probes, once")
  if(CMAKE_CROSSCOMPILING)
    # The host's own compiler and libraries, whatever the environment says of the target's.
    set(cmake "${CMAKE_COMMAND}" -E env)
    foreach(name CC CFLAGS CPPFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE PKG_CONFIG PKG_CONFIG_PATH
                 PKG_CONFIG_LIBDIR PKG_CONFIG_SYSROOT_DIR)
      list(APPEND cmake --unset=${name})
    endforeach()
    list(APPEND cmake "${CMAKE_COMMAND}")
    set(settings "")
  else()
    set(cmake "${CMAKE_COMMAND}")
    string(REPLACE ";" "\\;" prefixes "${CMAKE_PREFIX_PATH}")
    set(settings "-DCMAKE_PREFIX_PATH=${prefixes}")
    if(CMAKE_C_COMPILER AND NOT CMAKE_C_COMPILER_ARG1)
      set(settings "${settings};-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}")
    endif()
  endif()
  execute_process(
    COMMAND ${cmake} -S "${sources}" -B "${folder}" -G "${CMAKE_GENERATOR}" ${settings}
            "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -DCMAKE_BUILD_TYPE=None
            "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$<1:${folder}/bin>" --no-warn-unused-cli
    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(status EQUAL 0)
    cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
    execute_process(COMMAND ${cmake} --build "${folder}" --target bridgecheck --parallel ${cores}
                    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  endif()
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "bridgecheck did not build. It needs pkg-config and libelf's headers "
                        "(libelf-dev, or elfutils-libelf-devel); or set IXBRIDGE_BRIDGECHECK to a "
                        "ready one.\n${log}")
  endif()
  _ixbridge_remember("checker ${files}" TRUE ${files} "${folder}/bin/bridgecheck")
endfunction()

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

# _ixbridge_repeat_flag(<list> <flag> <value>...): appends the flag once for each value.
function(_ixbridge_repeat_flag _list _flag)
  foreach(_value IN LISTS ARGN)
    if(NOT _value STREQUAL "")
      list(APPEND ${_list} "${_flag}" "${_value}")
    endif()
  endforeach()
  set(${_list} "${${_list}}" PARENT_SCOPE)
endfunction()

# _ixbridge_loaded_files(<out> <output of `deps --lines`>): the paths of the libraries found.
function(_ixbridge_loaded_files out output)
  _ixbridge_records(files "${output}" "library\t[^\t]*\t[^\t]+")
  list(TRANSFORM files REPLACE "^library\t[^\t]*\t([^\t]+)\t.*" "\\1")
  _ixbridge_unescape(files)
  set(${out} "${files}" PARENT_SCOPE)
endfunction()
