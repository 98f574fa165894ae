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

function(_ixbridge_verify_after_link target request checker manifest)
  _ixbridge_verify_folder(folder ${target})
  set(script "${folder}/verify$<CONFIG>.cmake")
  _ixbridge_verify_write("${script}" "${request}"
    "_ixbridge_verify_built([==[$<TARGET_FILE:${target}>]==] [==[${folder}]==])")
  # Naming the checker in the command makes the target wait for it.
  add_custom_command(TARGET ${target} POST_BUILD
                     COMMAND "${CMAKE_COMMAND}" "-Dchecker=${checker}" -P "${script}"
                     WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                     COMMENT "Verifying ${target}" VERBATIM)

  if(NOT EXISTS "${folder}/libraries-changed")
    file(WRITE "${folder}/libraries-changed" "")
  endif()
  _ixbridge_before_each_build("include([==[${folder}/libraries.cmake]==] OPTIONAL)\n")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${manifest} "${script}"
                                                "${folder}/libraries-changed")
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

# CMake's own install rule does the staging, under another DESTDIR, so that the staged file is
# stripped and given its run path exactly as the real one will be.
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
  _ixbridge_verify_write("${folder}/rejected$<CONFIG>.cmake" "${request}"
                         "_ixbridge_explain_rejected([==[$<TARGET_FILE:${target}>]==])")
  get_property(detail GLOBAL PROPERTY _IXBRIDGE_DETAIL_DIR)
  install(CODE "include([==[${detail}/verify/steps.cmake]==])
                _ixbridge_staging_begin([==[${folder}/rejected$<CONFIG>.cmake]==])"
          COMPONENT ${component})
  set(CMAKE_INSTALL_MESSAGE NEVER)
  set(destinations "")
  foreach(staged IN LISTS target companions)
    get_property(home TARGET ${staged} PROPERTY _IXBRIDGE_DESTINATION)
    list(APPEND destinations "${home}")
    set(place DESTINATION "${home}" COMPONENT ${component})
    install(TARGETS ${staged} LIBRARY ${place} RUNTIME ${place} PUBLIC_HEADER ${place}
                              PRIVATE_HEADER ${place})
  endforeach()

  set_property(GLOBAL APPEND PROPERTY _IXBRIDGE_INSTALL_GATES "${folder}/verify$<CONFIG>.cmake")
  string(APPEND request "set(build_tree [==[${CMAKE_BINARY_DIR}]==])\n"
                        "set(destinations [==[${destinations}]==])\n"
                        "set(run_path [==[$<TARGET_PROPERTY:${target},INSTALL_RPATH>]==])\n")
  _ixbridge_verify_write("${folder}/verify$<CONFIG>.cmake" "${request}"
                         "_ixbridge_verify_staged([==[$<TARGET_FILE_NAME:${target}>]==])")
  install(CODE "_ixbridge_staging_end([==[${folder}/verify$<CONFIG>.cmake]==])"
          COMPONENT ${component})
endfunction()
