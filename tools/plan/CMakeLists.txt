# ixbridge-plan, for the installed modules. Configure cannot wait for this target, and builds its
# own copy from the same sources (cmake/detail/planner_program.cmake).

include("${PROJECT_SOURCE_DIR}/cmake/detail/planner_program.cmake")
if(NOT TARGET ixbridge_plan_core)
  add_subdirectory(core)
endif()

_ixbridge_planner_sources(sources digest "${PROJECT_SOURCE_DIR}")
set(IXB_PLANNER_DIGEST ${digest} PARENT_SCOPE)
list(FILTER sources EXCLUDE REGEX "^tools/(common|plan/core)/")
list(TRANSFORM sources PREPEND "../../")
add_executable(ixbridge-plan ${sources})
target_include_directories(ixbridge-plan PRIVATE "${PROJECT_SOURCE_DIR}/bridge")
target_link_libraries(ixbridge-plan PRIVATE ixbridge_plan_core)
target_compile_definitions(ixbridge-plan PRIVATE "PLAN_SOURCES_DIGEST=\"${digest}\"")
# It runs for milliseconds, so it is optimised only as far as hardening flags need.
target_compile_options(ixbridge-plan PRIVATE "$<$<CONFIG:Release>:-Og>")
set_target_properties(ixbridge-plan PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(NOT IXBRIDGE_INSTALL)
  set_target_properties(ixbridge-plan PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()
install(TARGETS ixbridge-plan RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}" COMPONENT tools)
install(FILES ixbridge-plan.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT tools)
