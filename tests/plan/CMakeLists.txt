# The planner's pure core and its choice of a prebuilt, under the sanitizers.
set(tools "${PROJECT_SOURCE_DIR}/tools")
_ixbridge_glob(sources "${tools}" common/*.c plan/core/*.c plan/prebuilt/*.c plan/facts.c
               plan/own_sources.c plan/record.c ../bridge/core/profile_*.c CONFIGURE_DEPENDS)
add_library(plan_under_test STATIC ${sources})
target_include_directories(plan_under_test PUBLIC .. "${tools}" "${PROJECT_SOURCE_DIR}/bridge")
target_compile_definitions(plan_under_test PUBLIC _GNU_SOURCE)
set_target_properties(plan_under_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
ixbridge_sanitize(plan_under_test)

foreach(module table plan prebuilt)
  ixbridge_unit_test(plan_${module} SOURCES test_${module}.c LIBRARIES plan_under_test)
endforeach()
