# bridgecheck: builds alone (cmake -S tools/bridgecheck) or as a subdirectory.
#
#   BRIDGECHECK_STATIC  link it statically, for hosts without libelf

cmake_minimum_required(VERSION 3.16...4.0)
if(NOT PROJECT_NAME STREQUAL "ixbridge")
  file(STRINGS "${CMAKE_CURRENT_SOURCE_DIR}/../../CMakeLists.txt" version REGEX "^  VERSION ")
  string(REGEX MATCH "[0-9.]+" version "${version}")
  project(bridgecheck VERSION "${version}" LANGUAGES C)
  if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  if(NOT CMAKE_RUNTIME_OUTPUT_DIRECTORY)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  endif()
endif()

include(GNUInstallDirs)
include(libelf.cmake)
include(../objects.cmake)
if(NOT TARGET ixbridge_plan_core)
  add_subdirectory(../plan/core plan_core)
endif()

set(objects "")
foreach(layer read names resolve judge package snapshot render doctor probe gate cli)
  _ixbridge_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}" ${layer}/*.c CONFIGURE_DEPENDS)
  _ixbridge_tool_objects(layer_objects bridgecheck bridgecheck_${layer} ${sources})
  target_link_libraries(bridgecheck_${layer} PRIVATE bridgecheck_interface)
  # Only the first three layers are hot, and none gains from -O3.
  if(layer MATCHES "^(read|names|resolve)$")
    target_compile_options(bridgecheck_${layer} PRIVATE "$<$<CONFIG:Release>:-O2>")
  else()
    target_compile_options(bridgecheck_${layer} PRIVATE "$<$<CONFIG:Release>:-O1>")
  endif()
  list(APPEND objects ${layer_objects})
endforeach()

include(embed.cmake)
_bridgecheck_embed(bridgecheck_judge open_in_python
                   "${CMAKE_CURRENT_SOURCE_DIR}/judge/open_in_python.py")
_bridgecheck_embed(bridgecheck_package supported_tags
                   "${CMAKE_CURRENT_SOURCE_DIR}/package/supported_tags.py")
_bridgecheck_embed(bridgecheck_probe member_forms
                   "${CMAKE_CURRENT_SOURCE_DIR}/probe/member_forms.h")
include(doctor/embed.cmake)
_ixbridge_doctor_embed(embedded)
target_sources(bridgecheck_doctor PRIVATE "${embedded}")

# What code that uses the checker's headers needs.
add_library(bridgecheck_interface INTERFACE)
target_include_directories(bridgecheck_interface INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(bridgecheck_interface INTERFACE ixbridge_common bridgecheck_libelf
                                                      ${CMAKE_DL_LIBS})
target_compile_definitions(
  bridgecheck_interface INTERFACE "BRIDGECHECK_VERSION=\"${PROJECT_VERSION}\""
                                  "$<$<BOOL:${BRIDGECHECK_STATIC}>:BRIDGECHECK_STATIC>")

add_executable(bridgecheck ${objects})
add_executable(ixbridge::bridgecheck ALIAS bridgecheck)
target_link_libraries(bridgecheck PRIVATE ixbridge_plan_core bridgecheck_interface)
set_target_properties(bridgecheck PROPERTIES LINKER_LANGUAGE C)
if(BRIDGECHECK_STATIC)
  target_link_libraries(bridgecheck PRIVATE -static stdc++)
endif()

if(PROJECT_NAME STREQUAL "ixbridge" AND NOT IXBRIDGE_INSTALL)
  return()
endif()
install(FILES data/bridgecheck.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT tools)
install(FILES data/bridgecheck-manifest.5 DESTINATION "${CMAKE_INSTALL_MANDIR}/man5"
        COMPONENT tools)
install(FILES data/bridgecheck.bash RENAME bridgecheck COMPONENT tools
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES data/legacy-bridge.exports DESTINATION "${CMAKE_INSTALL_DATADIR}/ixbridge"
        COMPONENT tools)
if(PROJECT_NAME STREQUAL "bridgecheck")
  install(TARGETS bridgecheck RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}" COMPONENT tools)
endif()
