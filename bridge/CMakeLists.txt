include(BridgeVerify)
find_package(Threads REQUIRED)

add_library(ixbridge_internal INTERFACE)
target_include_directories(ixbridge_internal INTERFACE . include "${IXB_GENERATED}")

_ixbridge_glob(core "${CMAKE_CURRENT_SOURCE_DIR}" core/*.c inputs/*.c RELATIVE CONFIGURE_DEPENDS)
list(APPEND core ../tools/common/arena.c ../tools/common/text.c
     ../tools/common/wide_text.c)
add_library(ixbridge SHARED ${core} "${IXB_GENERATED}/core/candidates.c"
                            "${IXB_GENERATED}/core/profile_settings.c"
                            "${IXB_GENERATED}/core/table.c")
add_library(ixbridge::bridge ALIAS ixbridge)
target_include_directories(ixbridge
                           INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_include_directories(ixbridge PRIVATE ../tools)
# The comparison must be able to see a NaN, whatever the user's flags.
set_source_files_properties(inputs/compare.c inputs/operand.c
                            PROPERTIES COMPILE_OPTIONS -fno-fast-math)
target_link_libraries(ixbridge PRIVATE ixbridge_internal Threads::Threads ${CMAKE_DL_LIBS})

# The map is named from where the link runs, as CMake garbles a dollar sign in a link option.
set(export_map "${IXB_GENERATED}/ixbridge.map")
set(link_folder "${CMAKE_CURRENT_BINARY_DIR}")
if(CMAKE_GENERATOR MATCHES "Ninja")
  set(link_folder "${CMAKE_BINARY_DIR}")
endif()
file(RELATIVE_PATH map_name "${link_folder}" "${export_map}")
# DT_RPATH, since the vendor's libraries inherit that and have no path to torch of their own.
target_link_options(ixbridge PRIVATE "SHELL:-Xlinker \"--version-script=${map_name}\""
                    LINKER:--no-undefined LINKER:--disable-new-dtags)
# The first-call check calls the entry points, which must be this library's own.
target_link_options(ixbridge PRIVATE LINKER:-Bsymbolic-functions)
# OpenMP's threads outlive a call, so dlclose must not unmap the code that they idle in.
target_link_options(ixbridge PRIVATE LINKER:-z,nodelete)
set_target_properties(
  ixbridge
  PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}
             EXPORT_NAME bridge
             C_VISIBILITY_PRESET hidden
             LINK_DEPENDS "${export_map}"
             BUILD_WITH_INSTALL_RPATH ON
             INSTALL_RPATH_USE_LINK_PATH ON
             INSTALL_RPATH "${IXB_RUNTIME_DIRS}")
if(NOT SKBUILD) # A wheel cannot hold a link, and would hold the file twice.
  set_target_properties(ixbridge PROPERTIES VERSION ${PROJECT_VERSION})
endif()

if(IXB_PREBUILT_LIBRARY)
  _ixbridge_use_prebuilt(ixbridge "${IXB_PREBUILT_LIBRARY}")
else()
  if(IXB_USES_TORCH)
    add_subdirectory(torch)
  endif()
  foreach(provider IN LISTS IXB_PROVIDERS)
    _ixbridge_candidates_of(ids ${provider} ${IXB_COMPILED})
    set(IXB_SOURCES "")
    foreach(id IN LISTS ids)
      list(APPEND IXB_SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/${IXB_${id}_SOURCE}")
    endforeach()
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${provider}/CMakeLists.txt")
      add_subdirectory(${provider})
    else()
      target_sources(ixbridge PRIVATE ${IXB_SOURCES})
    endif()
    target_link_libraries(ixbridge PRIVATE ${IXB_${provider}_LIBRARIES})
  endforeach()
endif()

bridge_verify(ixbridge MANIFEST "${IXB_MANIFEST}" LOAD ${IXB_VERIFY_ARGUMENTS})
if(IXBRIDGE_INSTALL)
  bridge_verify(ixbridge MANIFEST "${IXB_MANIFEST}" LOAD ${IXB_VERIFY_ARGUMENTS}
                INSTALL_DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT runtime)
endif()

if(IXB_MODULE_REASON STREQUAL "")
  add_subdirectory(python)
endif()
