# ixbridge_plan_core: the table and the plan, with no input or output. The planner and doctor may
# each add this folder, guarded by `if(NOT TARGET ixbridge_plan_core)`.

if(NOT TARGET ixbridge_common)
  add_subdirectory(../../common common)
endif()
_ixbridge_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}" *.c CONFIGURE_DEPENDS)
add_library(ixbridge_plan_core STATIC ${sources})
target_link_libraries(ixbridge_plan_core PUBLIC ixbridge_common)
target_compile_options(ixbridge_plan_core PRIVATE "$<$<CONFIG:Release>:-Og>")
set_target_properties(ixbridge_plan_core PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON
                                                    UNITY_BUILD_BATCH_SIZE 0 C_STANDARD 11)
