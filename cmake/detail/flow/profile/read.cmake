# _ixbridge_read_profile(<out> <file>): the profile's tidied text. Stops if it is stale or damaged.

include("${IXB_FLOW}/record.cmake")

function(_ixbridge_profile_checker out)
  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(FATAL_ERROR "A cross build cannot check IXBRIDGE_PROFILE without "
                        "CMAKE_CROSSCOMPILING_EMULATOR. Set that, or leave the profile out and run "
                        "`ixbridge-trial --install` on the target.")
  endif()
  set(bridge "${PROJECT_SOURCE_DIR}/bridge")
  set(folder "${PROJECT_BINARY_DIR}/CMakeFiles/ixbridge/profile")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  try_compile(
    IXB_PROFILE_CHECKER_BUILT "${folder}"
    SOURCES "${IXB_FLOW}/profile/check.c" "${bridge}/core/profile_binding.c"
            "${bridge}/core/profile_text.c"
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${bridge}"
    OUTPUT_VARIABLE log
    COPY_FILE "${folder}/check")
  if(NOT IXB_PROFILE_CHECKER_BUILT)
    message(FATAL_ERROR "The reader of IXBRIDGE_PROFILE does not compile:\n${log}")
  endif()
  set(${out} ${CMAKE_CROSSCOMPILING_EMULATOR} "${folder}/check" PARENT_SCOPE)
endfunction()

function(_ixbridge_read_profile out file)
  _ixbridge_profile_checker(checker)
  _ixbridge_build_record(record)
  string(REPLACE ":" ";" searched "$ENV{LD_LIBRARY_PATH}")
  set(folders ${IXB_RUNTIME_DIRS} ${BridgeTorch_LIBRARY_DIRS} ${CoreX_LIBRARY_DIR} ${searched}
              ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
  execute_process(COMMAND ${checker} "${file}" "${record}" ${folders} RESULT_VARIABLE status
                  OUTPUT_VARIABLE text ERROR_VARIABLE errors)
  if(NOT status EQUAL 0)
    if(text STREQUAL "")
      set(text "its reader failed: ${status} ${errors}")
    endif()
    message(FATAL_ERROR "IXBRIDGE_PROFILE is refused, because ${text}.\n  ${file}\nConfigure with "
                        "-DIXBRIDGE_PROFILE= and build the target `trial` to make a new one.")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()
