# _ixbridge_set_home(<file> <folder>): writes the package's folder into a linked module, where
# package.c reads it. Also runs as: cmake -Dfile=... -Dfolder=... -P set_home.cmake
#
# A compiled-in path would not follow `cmake --install --prefix`, and would make two builds of one
# commit differ.

cmake_policy(VERSION 3.16...4.0)
set(IXB_HOME_MARK "ixbridge-package-folder")
set(IXB_HOME_BYTES 4096)

function(_ixbridge_set_home file folder)
  string(LENGTH "${folder}" bytes)
  if(NOT bytes LESS IXB_HOME_BYTES)
    message(FATAL_ERROR "The Python folder's name is over ${IXB_HOME_BYTES} bytes long.")
  endif()
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env LC_ALL=C
                          grep --text --byte-offset --only-matching -F ${IXB_HOME_MARK} "${file}"
                  OUTPUT_VARIABLE found)
  # Debug information may repeat the mark, but lies behind the data.
  if(NOT found MATCHES "^([0-9]+):")
    message(FATAL_ERROR "${file} has no place for the package's folder. Build it again.")
  endif()
  string(LENGTH "${IXB_HOME_MARK}" bytes)
  math(EXPR offset "${CMAKE_MATCH_1} + ${bytes} + 1")
  # The null character gives an empty name something for dd to pad.
  execute_process(COMMAND printf "%s\\0" "${folder}"
                  COMMAND dd "of=${file}" bs=${IXB_HOME_BYTES} count=1 seek=${offset}
                          iflag=fullblock oflag=seek_bytes conv=sync,notrunc
                  RESULTS_VARIABLE statuses ERROR_VARIABLE log)
  if(NOT statuses STREQUAL "0;0")
    message(FATAL_ERROR "The package's folder could not be written into ${file}.\n${log}")
  endif()
endfunction()

# pip and cpack install into a folder that they delete, so their files name none.
function(_ixbridge_set_installed_home site name is_wheel)
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  get_filename_component(site "${site}" ABSOLUTE BASE_DIR "${prefix}")
  set(folder "${site}")
  if(is_wheel OR DEFINED ENV{_IXBRIDGE_CPACK})
    set(folder "")
  endif()
  _ixbridge_set_home("$ENV{DESTDIR}${site}/${name}" "${folder}")
endfunction()

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  _ixbridge_set_home("${file}" "${folder}")
endif()
