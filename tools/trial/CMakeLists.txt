# ixbridge-trial, and the target `trial` that runs it.
#
# The program links no bridge: its worker processes load one. trial-worker.so is the same code, for
# a worker that must run inside a Python interpreter.

include(BridgeVerify)

function(_ixbridge_trial_settings)
  set(library_folder "${CMAKE_INSTALL_FULL_LIBDIR}")
  if(NOT IS_ABSOLUTE "${CMAKE_INSTALL_BINDIR}" AND NOT IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
    file(RELATIVE_PATH library_folder "/prefix/${CMAKE_INSTALL_BINDIR}"
         "/prefix/${CMAKE_INSTALL_LIBDIR}")
  endif()
  set(libpython "")
  set(python "")
  set(toolchain "")
  if(IXB_NEEDS_PYTHON)
    set(python "${BridgeTorch_PYTHON_EXECUTABLE}")
    if(BridgeTorch_PYTHON_LIBRARY)
      get_filename_component(libpython "${BridgeTorch_PYTHON_LIBRARY}" REALPATH)
    endif()
  endif()
  if(IXB_DEVICE_COMMAND)
    list(GET IXB_DEVICE_COMMAND 0 compiler)
    get_filename_component(toolchain "${compiler}" DIRECTORY)
  elseif(CoreX_FOUND)
    set(toolchain "${CoreX_ROOT_DIR}/bin")
  endif()
  foreach(name IN ITEMS library_folder libpython python toolchain)
    _ixbridge_c_string(${name} "${${name}}")
  endforeach()
  configure_file(trial_settings.h.in trial_settings.h @ONLY)
endfunction()

_ixbridge_trial_settings()

_ixbridge_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}" *.c RECURSE CONFIGURE_DEPENDS)
list(APPEND sources "${IXB_GENERATED}/core/table.c")
set(bridge "${PROJECT_SOURCE_DIR}/bridge")
_ixbridge_glob(shared_sources "${bridge}" core/profile_*.c inputs/*.c CONFIGURE_DEPENDS)
add_library(ixbridge_trial_code OBJECT ${sources} ${shared_sources})
target_include_directories(ixbridge_trial_code PUBLIC . "${CMAKE_CURRENT_BINARY_DIR}" "${bridge}"
                                                      "${bridge}/include")
target_link_libraries(ixbridge_trial_code PUBLIC ixbridge_common m ${CMAKE_DL_LIBS})
get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
set(config_folder "")
set(build_libdir "../lib")
if(multi_config)
  set(config_folder "/$<CONFIG>")
  set(build_libdir "../../lib${config_folder}")
endif()
target_compile_definitions(ixbridge_trial_code PRIVATE "TRIAL_BUILD_LIBDIR=\"${build_libdir}\"")
# The time is the candidates', so one unit at -O1 serves. A distribution's "noopt" is -O0.
if(NOT " ${CMAKE_C_FLAGS} " MATCHES " -O0 ")
  target_compile_options(ixbridge_trial_code PRIVATE "$<$<NOT:$<CONFIG:Debug>>:-O1>")
endif()
# A checker must be able to see a NaN.
target_compile_options(ixbridge_trial_code PRIVATE -fno-fast-math)
set_target_properties(
  ixbridge_trial_code PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                 UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(ixbridge-trial)
add_library(ixbridge_trial_worker MODULE)
target_link_libraries(ixbridge-trial PRIVATE ixbridge_trial_code)
target_link_libraries(ixbridge_trial_worker PRIVATE ixbridge_trial_code)
target_link_options(ixbridge_trial_worker PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(
  ixbridge_trial_worker
  PROPERTIES OUTPUT_NAME trial-worker PREFIX ""
             LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib${config_folder}/ixbridge")

set(trial_target trial)
if(NOT IXB_TOP_LEVEL)
  set(trial_target ixbridge_trial)
endif()
set(IXBRIDGE_TRIAL_OPTIONS "" CACHE STRING "Options for the target `trial`, as a CMake list")
add_custom_target(
  ${trial_target}
  COMMAND ixbridge-trial --library "$<TARGET_FILE:ixbridge>" --output
          "${PROJECT_BINARY_DIR}/trial-profile.txt" ${IXBRIDGE_TRIAL_OPTIONS}
  COMMENT "Running the trial"
  USES_TERMINAL VERBATIM)
add_dependencies(${trial_target} ixbridge ixbridge_trial_worker)

if(NOT IXBRIDGE_INSTALL)
  return()
endif()
bridge_verify(ixbridge-trial INSTALL_DESTINATION "${CMAKE_INSTALL_BINDIR}" COMPONENT runtime)
bridge_verify(ixbridge_trial_worker INSTALL_DESTINATION "${CMAKE_INSTALL_LIBDIR}/ixbridge"
              COMPONENT runtime)
install(TARGETS ixbridge-trial RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}" COMPONENT runtime)
install(TARGETS ixbridge_trial_worker LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/ixbridge"
        COMPONENT runtime)
install(FILES ixbridge-trial.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT runtime)
list(JOIN IXB_OPERATORS " " operators)
list(JOIN IXB_PROVIDERS " " providers)
configure_file(ixbridge-trial.bash completion/ixbridge-trial @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/completion/ixbridge-trial"
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" COMPONENT runtime)
