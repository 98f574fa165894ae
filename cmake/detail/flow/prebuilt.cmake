# IXBRIDGE_PREBUILT: reuses an earlier build if it is as good as the one that this host would make.
#   IXB_PREBUILT_LIBRARY, IXB_PREBUILT_MODULE   the files to reuse, or empty
#   IXB_PREBUILT_NOTES                          a sentence about each file that was looked at
#
# A reused build may have more providers than this host could compile, so the pick becomes its own.

include("${IXB_FLOW}/../toolchain.cmake")

function(_ixbridge_prebuilt_facts)
  get_filename_component(given "${IXBRIDGE_PREBUILT}" ABSOLUTE)
  _ixbridge_checker(checker)
  _ixbridge_sysroot(sysroot)
  _ixbridge_fact(prebuilt "${given}")
  _ixbridge_fact(library-folder "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
  _ixbridge_fact(passes-folder "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/prebuilt")
  _ixbridge_fact(checker "${checker}")
  _ixbridge_fact(sysroot "${sysroot}")
  _ixbridge_fact(manifest "${IXB_MANIFEST}")
  _ixbridge_fact(legacy-manifest
                 "${PROJECT_SOURCE_DIR}/tools/bridgecheck/data/legacy-bridge.exports")
  _ixbridge_fact(python "${BridgeTorch_PYTHON_EXECUTABLE}")
  foreach(folder IN LISTS IXB_RUNTIME_DIRS)
    _ixbridge_fact(run-path "${folder}")
  endforeach()
  foreach(pattern IN LISTS IXB_PROVIDED)
    _ixbridge_fact(provided "${pattern}")
  endforeach()
  if(IXB_NEEDS_PYTHON)
    _ixbridge_fact(needs-python 1)
  endif()
  if(IXBRIDGE_LOAD_CHECK AND NOT CMAKE_CROSSCOMPILING)
    _ixbridge_fact(load 1)
  endif()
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
  _ixbridge_prebuilt_facts()
  _ixbridge_plan(ixbridge prebuilt)
  _ixbridge_watch(${IXB_PREBUILT_WATCHED})
  _ixbridge_fact(reuse "${IXB_PREBUILT_RECORD}")
endif()
