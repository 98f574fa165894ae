# bridge_verify(<target> [MANIFEST <file>] [TIER <name>] [PYTHON <interpreter>] [LOAD] [IMPORT]
#               [HOST <program>] [ARCH <name>...] [PROVIDED <glob>...] [PRELOAD <file>...]
#               [LIBRARY_DIRECTORIES <dir>...] [SYSROOT <dir>] [OPTIONS <bridgecheck argument>...]
#               [INSTALL_DESTINATION <dir> [COMPONENT <name>]])
#
# Runs `bridgecheck verify` on a shared library, module or program. HOST is the path, name or
# target of the program that opens it as a plug-in.
#
# Without INSTALL_DESTINATION, it runs after each link; call it in the target's directory. A file
# that fails is renamed to <file>.rejected, so every later build fails too and nothing can be
# installed. It runs again when the manifest, these arguments or a library that it loads changes,
# and after a build that was killed before the file had passed.
#
# With INSTALL_DESTINATION, it gates `cmake --install` and cpack; call it before install(TARGETS),
# with that call's destination and component. The target is first installed into a scratch folder,
# stripped and with its final run path, and verified there without the environment. A failure, or
# a run path into the build tree or a stubs folder, stops the install before the file is written.
#
# Device code that has nothing for one of ARCH fails either form.
#
# Values may hold generator expressions. With IXBRIDGE_LOAD_CHECK off or when cross-compiling, LOAD
# and IMPORT are skipped, which each verdict says. In a cross build, SYSROOT defaults to the
# toolchain's. docs/cmake.md has examples.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/checker.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/load_check.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/toolchain.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/verify/rules.cmake")

function(bridge_verify target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LOAD;IMPORT"
                        "MANIFEST;TIER;PYTHON;HOST;SYSROOT;INSTALL_DESTINATION;COMPONENT"
                        "ARCH;PROVIDED;PRELOAD;LIBRARY_DIRECTORIES;OPTIONS")
  _ixbridge_verify_check_call(${ARGV})
  if(DEFINED arg_MANIFEST AND NOT arg_MANIFEST MATCHES "^\\$<")
    get_filename_component(arg_MANIFEST "${arg_MANIFEST}" ABSOLUTE)
  endif()
  if(TARGET "${arg_HOST}")
    add_dependencies(${target} ${arg_HOST})
    set(arg_HOST "$<TARGET_FILE:${arg_HOST}>")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${arg_HOST}")
  endif()
  _ixbridge_load_check_off(why_not_run)
  if(CMAKE_CROSSCOMPILING)
    set(why_not_run "this is a cross build")
    if(NOT DEFINED arg_SYSROOT)
      _ixbridge_sysroot(arg_SYSROOT)
    endif()
  endif()

  if(TARGET ixbridge::bridgecheck AND NOT IXBRIDGE_BRIDGECHECK AND NOT CMAKE_CROSSCOMPILING)
    set(checker "$<TARGET_FILE:ixbridge::bridgecheck>")
  else()
    _ixbridge_checker(checker)
  endif()
  string(CONCAT request "set(checker [==[${checker}]==])\n"
                        "set(why_not_run [==[${why_not_run}]==])\n"
                        "set(build_tree [==[${CMAKE_BINARY_DIR}]==])\n")
  foreach(name MANIFEST TIER PYTHON HOST SYSROOT LOAD IMPORT ARCH PROVIDED PRELOAD
               LIBRARY_DIRECTORIES OPTIONS)
    string(APPEND request "set(${name} [==[${arg_${name}}]==])\n")
  endforeach()

  if(DEFINED arg_INSTALL_DESTINATION)
    _ixbridge_verify_on_install(${target} "${request}" "${arg_INSTALL_DESTINATION}"
                                "${arg_COMPONENT}")
  else()
    _ixbridge_verify_after_link(${target} "${request}" "${checker}" "${arg_MANIFEST}")
  endif()
endfunction()

# Takes the words of a bridge_verify() call, and reads its parsed variables.
function(_ixbridge_verify_check_call)
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "bridge_verify: '${target}' is not a target.")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(imported OR aliased OR NOT type MATCHES "^(SHARED_LIBRARY|MODULE_LIBRARY|EXECUTABLE)$")
    message(FATAL_ERROR "bridge_verify: ${target} is not a shared library, module or program "
                        "that this project builds.")
  endif()
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "bridge_verify: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  # An unset variable here would quietly check less than was meant.
  foreach(keyword MANIFEST HOST INSTALL_DESTINATION)
    if(keyword IN_LIST ARGV AND "${arg_${keyword}}" STREQUAL "")
      message(FATAL_ERROR "bridge_verify: ${keyword} needs a value.")
    endif()
  endforeach()
  if(DEFINED IXBRIDGE_LOAD_CHECK AND NOT IXBRIDGE_LOAD_CHECK
     AND ("--load" IN_LIST arg_OPTIONS OR "--import" IN_LIST arg_OPTIONS))
    message(FATAL_ERROR "bridge_verify: IXBRIDGE_LOAD_CHECK is off, but OPTIONS would load "
                        "${target}. Use the keywords LOAD and IMPORT, which obey it.")
  endif()
  if(DEFINED arg_COMPONENT AND NOT DEFINED arg_INSTALL_DESTINATION)
    message(FATAL_ERROR "bridge_verify: COMPONENT needs INSTALL_DESTINATION.")
  endif()
endfunction()
