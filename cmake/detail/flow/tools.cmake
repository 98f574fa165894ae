# Has configure compile the tools as this build would, so that the build only links their objects.
# That cannot serve another machine or several configurations. Nor can it serve a parent project,
# whose flags may come from its own targets, or a build with CMake code of the user's, whose flags
# may be in no variable. Sets IXB_PLANNER_DIGEST.

include("${IXB_FLOW}/../tools.cmake")
_ixbridge_planner_sources(IXB_PLANNER_SOURCES IXB_PLANNER_DIGEST "${PROJECT_SOURCE_DIR}")

function(_ixbridge_share_tool_objects)
  set(names BRIDGECHECK_STATIC LIBELF_INCLUDE_DIR LIBELF_LIBRARY LIBELF_STATIC_LIBRARY
            LIBELF_STATIC_ZLIB LIBELF_STATIC_ZSTD CMAKE_COMPILE_WARNING_AS_ERROR)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  foreach(name IN ITEMS BUILD_TYPE C_COMPILER C_COMPILER_ARG1 C_COMPILER_EXTERNAL_TOOLCHAIN
      C_COMPILER_LAUNCHER C_COMPILER_TARGET C_EXTENSIONS C_FLAGS C_FLAGS_${type} C_STANDARD
      C_STANDARD_INCLUDE_DIRECTORIES C_STANDARD_LIBRARIES C_VISIBILITY_PRESET EXE_LINKER_FLAGS
      EXE_LINKER_FLAGS_${type} INTERPROCEDURAL_OPTIMIZATION INTERPROCEDURAL_OPTIMIZATION_${type}
      LINKER_TYPE POSITION_INDEPENDENT_CODE SYSROOT SYSROOT_COMPILE SYSROOT_LINK VERBOSE_MAKEFILE)
    list(APPEND names CMAKE_${name})
  endforeach()
  set(IXB_PROPERTIES COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_DIRECTORIES
                     LINK_LIBRARIES LINK_OPTIONS)
  foreach(property IN LISTS IXB_PROPERTIES)
    get_directory_property(IXB_${property} ${property})
    list(APPEND names IXB_${property})
  endforeach()
  _ixbridge_tool_settings(${names} IXB_PROPERTIES)
endfunction()

if(NOT IXBRIDGE_BRIDGECHECK)
  include("${PROJECT_SOURCE_DIR}/tools/bridgecheck/libelf.cmake")
endif()
get_property(IXB_MULTI_CONFIG GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
get_property(IXB_TOOLS_STARTED GLOBAL PROPERTY _IXBRIDGE_TOOL_SETTINGS SET)
set(IXB_USERS_CODE ${CMAKE_TOOLCHAIN_FILE} ${CMAKE_PROJECT_INCLUDE} ${CMAKE_PROJECT_INCLUDE_BEFORE}
    ${CMAKE_PROJECT_ixbridge_INCLUDE} ${CMAKE_PROJECT_ixbridge_INCLUDE_BEFORE}
    ${CMAKE_PROJECT_TOP_LEVEL_INCLUDES} ${CMAKE_USER_MAKE_RULES_OVERRIDE}
    ${CMAKE_USER_MAKE_RULES_OVERRIDE_C})
if(IXB_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING AND NOT IXB_MULTI_CONFIG AND NOT IXB_TOOLS_STARTED
   AND NOT IXB_USERS_CODE)
  _ixbridge_share_tool_objects()
  set(IXB_SHARED_TOOLS "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/tools")
endif()
