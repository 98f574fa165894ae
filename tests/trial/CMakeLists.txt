if(NOT TARGET ixbridge-trial)
  return()
endif()

set(bridge "${PROJECT_SOURCE_DIR}/bridge")
set(trial "${PROJECT_SOURCE_DIR}/tools/trial")
set(common "${PROJECT_SOURCE_DIR}/tools/common")
add_library(
  trial_under_test STATIC
  "${bridge}/core/profile_binding.c"
  "${bridge}/core/profile_data.c"
  "${bridge}/core/profile_order.c"
  "${bridge}/core/profile_parse.c"
  "${bridge}/core/profile_record.c"
  "${bridge}/core/profile_review.c"
  "${bridge}/core/profile_text.c"
  "${bridge}/inputs/compare.c"
  "${bridge}/inputs/operand.c"
  "${IXB_GENERATED}/core/table.c"
  "${common}/arena.c"
  "${common}/text.c"
  "${common}/wide_text.c"
  "${trial}/judge/order.c"
  "${trial}/judge/trial.c"
  "${trial}/listing/mnemonic.c")
target_include_directories(trial_under_test PUBLIC .. "${trial}" "${trial}/.." "${bridge}"
                                                   "${bridge}/include")
target_compile_definitions(trial_under_test PUBLIC _GNU_SOURCE)
target_link_libraries(trial_under_test PUBLIC m)
ixbridge_sanitize(trial_under_test)

foreach(area IN ITEMS compare mnemonic order profile review)
  ixbridge_unit_test(trial_${area} SOURCES test_${area}.c LIBRARIES trial_under_test)
endforeach()

# All tests of the fixture `card` are in one entry, which builds it once.
ixbridge_pytest(trial_faults EARLY test_edges.py test_faults.py test_readings.py)
ixbridge_pytest(trial_card EARLY test_card.py test_card_edges.py test_command.py test_listing.py
                test_model.py test_profiles.py test_upgrade.py)
