# The build and install rules behind bridge_verify(). A request is CMake code that sets the call's
# arguments as variables; steps.cmake reads it when the rule runs.

include_guard(GLOBAL)

# A folder of its own for each call, since a target may be verified more than once.
function(_ixbridge_verify_folder out target)
  get_property(calls TARGET ${target} PROPERTY _IXBRIDGE_VERIFY_CALLS)
  string(LENGTH "${calls}" index)
  set_property(TARGET ${target} APPEND_STRING PROPERTY _IXBRIDGE_VERIFY_CALLS x)
  set(${out} "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/verify/${target}.${index}" PARENT_SCOPE)
endfunction()

function(_ixbridge_verify_write script request step)
  get_property(detail GLOBAL PROPERTY _IXBRIDGE_DETAIL_DIR)
  file(GENERATE OUTPUT "${script}"
       CONTENT "${request}include([==[${detail}/verify/steps.cmake]==])\n${step}\n")
endfunction()

# Make takes a file that is newer than its sources for done, even if the build was killed before it
# was verified. So a pass is written down, and a target without one is linked again.
function(_ixbridge_verify_after_link target request checker manifest)
  _ixbridge_verify_folder(folder ${target})
  set(script "${folder}/verify$<CONFIG>.cmake")
  set(record "${folder}/passed-$<CONFIG>")
  _ixbridge_verify_write("${script}" "${request}"
    "_ixbridge_verify_built([==[$<TARGET_FILE:${target}>]==] [==[${record}]==])")
  add_custom_command(TARGET ${target} PRE_LINK COMMAND rm -f -- "${record}" COMMENT "" VERBATIM)
  # Naming the checker in the command makes the target wait for it.
  add_custom_command(TARGET ${target} POST_BUILD
                     COMMAND "${CMAKE_COMMAND}" "-Dchecker=${checker}" -P "${script}"
                     WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                     COMMENT "Verifying ${target}" VERBATIM)

  set(configurations "-${CMAKE_BUILD_TYPE}")
  get_property(several GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(several)
    list(TRANSFORM CMAKE_CONFIGURATION_TYPES PREPEND - OUTPUT_VARIABLE configurations)
  endif()
  list(TRANSFORM configurations PREPEND "${folder}/link-again" OUTPUT_VARIABLE triggers)
  get_filename_component(call "${folder}" NAME)
  get_property(detail GLOBAL PROPERTY _IXBRIDGE_DETAIL_DIR)
  # BYPRODUCTS makes Ninja look at the triggers again after this step.
  add_custom_target(ixbridge_renew_${call}
                    COMMAND "${CMAKE_COMMAND}" "-Dfolder=${folder}" "-Dsuffixes=${configurations}"
                            -P "${detail}/verify/renew.cmake"
                    BYPRODUCTS ${triggers} COMMENT "Checking the libraries of ${target}" VERBATIM)
  add_dependencies(${target} ixbridge_renew_${call})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${manifest} "${script}"
                                                "${folder}/link-again-$<CONFIG>")
  set_property(TARGET ${target} APPEND PROPERTY _IXBRIDGE_PASS_RECORDS "${folder}/passed")
endfunction()

# The gated targets that <target> links. A component install would not stage them by itself.
function(_ixbridge_verify_companions out target)
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(companions "")
  foreach(library IN LISTS libraries)
    if(NOT TARGET "${library}")
      continue()
    endif()
    get_target_property(aliased ${library} ALIASED_TARGET)
    if(aliased)
      set(library ${aliased})
    endif()
    get_property(gated TARGET ${library} PROPERTY _IXBRIDGE_DESTINATION SET)
    if(gated)
      _ixbridge_verify_companions(indirect ${library})
      list(APPEND companions ${library} ${indirect})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES companions)
  set(${out} "${companions}" PARENT_SCOPE)
endfunction()

function(_ixbridge_verify_on_install target request destination component)
  if(component STREQUAL "")
    set(component Unspecified)
    if(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME)
      set(component "${CMAKE_INSTALL_DEFAULT_COMPONENT_NAME}")
    endif()
  endif()
  set_property(TARGET ${target} PROPERTY _IXBRIDGE_DESTINATION "${destination}")
  _ixbridge_verify_companions(companions ${target})

  _ixbridge_verify_folder(folder ${target})
  _ixbridge_add_guard()
  _ixbridge_verify_write("${folder}/built$<CONFIG>.cmake" "${request}"
    "_ixbridge_require_sound_build([==[$<TARGET_FILE:${target}>]==] [==[$<CONFIG>]==]
       [==[$<TARGET_PROPERTY:${target},_IXBRIDGE_PASS_RECORDS>]==])")
  get_property(detail GLOBAL PROPERTY _IXBRIDGE_DETAIL_DIR)
  install(CODE "include([==[${detail}/verify/steps.cmake]==])
                _ixbridge_run_gate([==[${folder}/built$<CONFIG>.cmake]==])
                _ixbridge_staging_begin(_ixbridge)"
          COMPONENT ${component})
  set(CMAKE_INSTALL_MESSAGE NEVER)
  foreach(staged IN LISTS target companions)
    get_property(home TARGET ${staged} PROPERTY _IXBRIDGE_DESTINATION)
    set(place DESTINATION "${home}" COMPONENT ${component})
    install(TARGETS ${staged} LIBRARY ${place} RUNTIME ${place} PUBLIC_HEADER ${place}
                              PRIVATE_HEADER ${place})
  endforeach()

  set_property(GLOBAL APPEND PROPERTY _IXBRIDGE_INSTALL_GATES "${folder}/verify$<CONFIG>.cmake")
  string(APPEND request "set(home [==[${destination}]==])\n"
                        "set(run_path [==[$<TARGET_PROPERTY:${target},INSTALL_RPATH>]==])\n")
  _ixbridge_verify_write("${folder}/verify$<CONFIG>.cmake" "${request}"
                         "_ixbridge_verify_staged([==[$<TARGET_FILE_NAME:${target}>]==])")
  install(CODE "_ixbridge_staging_end(_ixbridge)
                _ixbridge_run_gate([==[${folder}/verify$<CONFIG>.cmake]==])"
          COMPONENT ${component})
endfunction()
