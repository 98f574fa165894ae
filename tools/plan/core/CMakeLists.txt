# ixbridge_plan_core: the table and the plan, with no input or output. The planner and doctor may
# each add this folder, guarded by `if(NOT TARGET ixbridge_plan_core)`.

if(NOT TARGET ixbridge_common)
  add_subdirectory(../../common common)
endif()
_ixbridge_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}" *.c CONFIGURE_DEPENDS)
_ixbridge_tool_objects(objects ixbridge-plan ixbridge_plan_core_objects ${sources})
target_link_libraries(ixbridge_plan_core_objects PRIVATE ixbridge_common)
target_compile_options(ixbridge_plan_core_objects PRIVATE "$<$<CONFIG:Release>:-Og>")
set_target_properties(ixbridge_plan_core_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(ixbridge_plan_core STATIC ${objects})
target_link_libraries(ixbridge_plan_core PUBLIC ixbridge_common)
set_target_properties(ixbridge_plan_core PROPERTIES LINKER_LANGUAGE C)
