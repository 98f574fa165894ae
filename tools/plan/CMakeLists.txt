# ixbridge-plan. The folder that adds this one sets IXB_PLANNER_SOURCES and IXB_PLANNER_DIGEST.

if(NOT TARGET ixbridge_plan_core)
  add_subdirectory(core)
endif()

get_filename_component(top ../.. ABSOLUTE)
set(sources ${IXB_PLANNER_SOURCES})
list(FILTER sources EXCLUDE REGEX "^tools/(common|plan/core)/")
list(TRANSFORM sources PREPEND "${top}/")
_ixbridge_tool_objects(objects ixbridge-plan ixbridge_plan_objects ${sources})
target_include_directories(ixbridge_plan_objects PRIVATE "${top}/bridge")
target_link_libraries(ixbridge_plan_objects PRIVATE ixbridge_plan_core)
target_compile_definitions(ixbridge_plan_objects
                           PRIVATE "PLAN_SOURCES_DIGEST=\"${IXB_PLANNER_DIGEST}\"")
# It runs for milliseconds, so it is optimised only as far as hardening flags need.
target_compile_options(ixbridge_plan_objects PRIVATE "$<$<CONFIG:Release>:-Og>")

add_executable(ixbridge-plan ${objects})
target_link_libraries(ixbridge-plan PRIVATE ixbridge_plan_core)
set_target_properties(ixbridge-plan PROPERTIES LINKER_LANGUAGE C)

if(NOT IXBRIDGE_INSTALL)
  set_target_properties(ixbridge-plan PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()
install(TARGETS ixbridge-plan RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}" COMPONENT tools)
install(FILES ixbridge-plan.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT tools)
