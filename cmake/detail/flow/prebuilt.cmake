# IXBRIDGE_PREBUILT: reuses an earlier build if it is as good as the one that this host would make.
#   IXB_PREBUILT_LIBRARY, IXB_PREBUILT_MODULE   the files to reuse, or empty
#   IXB_PREBUILT_NOTES                          a sentence about each file that was looked at
#
# A reused build may have more providers than this host could compile, so the pick becomes its own.

include("${IXB_FLOW}/prebuilt/judge.cmake")
include("${IXB_FLOW}/prebuilt/load.cmake")
include("${IXB_FLOW}/prebuilt/locate.cmake")

function(_ixbridge_choose_prebuilt)
  get_filename_component(given "${IXBRIDGE_PREBUILT}" ABSOLUTE)
  _ixbridge_prebuilt_files(files "${given}")
  _ixbridge_watch("${given}" ${files})
  set(notes "")
  if(NOT EXISTS "${given}")
    set(notes "${given} does not exist.")
  elseif(files STREQUAL "")
    set(notes "${given} holds no bridge, and no corex-<version>-<arch> folder with one.")
  endif()
  foreach(file IN LISTS files)
    _ixbridge_judge_prebuilt(reason record module "${file}")
    if(reason STREQUAL "")
      list(APPEND notes "${file} is reused.")
      set(IXB_PREBUILT_LIBRARY "${file}" PARENT_SCOPE)
      set(IXB_PREBUILT_MODULE "${module}" PARENT_SCOPE)
      _ixbridge_fact(reuse "${record}")
      break()
    endif()
    string(REGEX REPLACE "[][;]" " " reason "${reason}")
    string(REGEX REPLACE "[. ]+$" "" reason "${reason}")
    list(APPEND notes "${file} is not reused: ${reason}.")
  endforeach()
  set(IXB_PREBUILT_NOTES "${notes}" PARENT_SCOPE)
endfunction()

# _ixbridge_use_prebuilt(<target> <file>)
#
# The target stays an ordinary one, so that it is verified, installed and packaged as ever. It
# links an empty source, and a copy of the file then takes the result's place.
function(_ixbridge_use_prebuilt target file)
  set(empty "${CMAKE_CURRENT_BINARY_DIR}/${target}_prebuilt.c")
  _ixbridge_stamp(stamp "${file}")
  string(SHA1 stamp "${stamp}")
  _ixbridge_write_file("${empty}" "typedef int prebuilt_${stamp};\n")
  set_target_properties(${target} PROPERTIES SOURCES "${empty}" LINK_OPTIONS "" LINKER_LANGUAGE C)
  add_custom_command(TARGET ${target} POST_BUILD
                     COMMAND cp -- "${file}" "$<TARGET_FILE:${target}>"
                     COMMENT "Reusing a prebuilt ${target}" VERBATIM)
endfunction()

set(IXB_PREBUILT_LIBRARY "")
set(IXB_PREBUILT_MODULE "")
set(IXB_PREBUILT_NOTES "")
if(NOT IXBRIDGE_PREBUILT STREQUAL "")
  _ixbridge_plan(ixbridge pick) # again, as the record is now whole and the profile counts
  _ixbridge_choose_prebuilt()
  if(NOT IXB_PREBUILT_LIBRARY)
    list(APPEND IXB_PREBUILT_NOTES "The bridge is built from source.")
  endif()
endif()
