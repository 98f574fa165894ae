# find_package(Ixformer [<version>] [COMPONENTS infer torch_ext headers kernels])
#
# Iluvatar's ixformer package, which is never imported. The first of these is the one:
#   1. Ixformer_ROOT; or Ixformer_ROOT or IXFORMER_INSTALL_PATH in the environment.
#   2. The package that Python3_EXECUTABLE would import.
#   3. The package inside the CoreX SDK.
# Its API is told by the symbols that its libraries export. It needs torch: see FindBridgeTorch.
#
# Targets:    Ixformer::ixformer; from 0.6 on, Ixformer::headers and Ixformer::kernels
# Variables:  Ixformer_FOUND _REASON _WARNINGS _VERSION _COREX_VERSION _ROOT_DIR _API _LIBRARIES
#             _CXX11_ABI _RUNTIME_DIRS _NEEDS_PYTHON _PYTHON_PATH _INCLUDE_DIRS _KERNELS_LIBRARY
#
# docs/find-modules.md describes each.

cmake_policy(PUSH)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/find/ixformer_library.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/find/link.cmake")

# _ixbridge_ixformer_known_folders(<out> <SDK root>): those that no loader path is needed to find.
function(_ixbridge_ixformer_known_folders out sdk)
  set(folders "${Ixformer_ROOT_DIR}" ${BridgeTorch_LIBRARY_DIRS})
  if(NOT sdk STREQUAL "")
    _ixbridge_corex_driver_dir(driver)
    _ixbridge_corex_library_dir(libraries "${sdk}")
    list(APPEND folders ${driver} "${libraries}")
  endif()
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

# _ixbridge_ixformer_warnings(<out> <SDK root>): parts that disagree, yet may work together.
function(_ixbridge_ixformer_warnings out sdk)
  set(warnings "")
  set(sdk_version "")
  if(NOT sdk STREQUAL "")
    _ixbridge_corex_version(sdk_version "${sdk}")
    string(REGEX MATCH "^[0-9]+\\.[0-9]+(\\.[0-9]+)?" sdk_version "${sdk_version}")
  endif()
  set(claims "the SDK is CoreX ${sdk_version}"
             "torch was built for CoreX ${BridgeTorch_COREX_VERSION}"
             "ixformer was built for CoreX ${Ixformer_COREX_VERSION}")
  list(FILTER claims INCLUDE REGEX "[0-9]$")
  set(versions ${sdk_version} ${BridgeTorch_COREX_VERSION} ${Ixformer_COREX_VERSION})
  list(REMOVE_DUPLICATES versions)
  list(LENGTH versions count)
  if(count GREATER 1)
    list(JOIN claims ", " claims)
    list(APPEND warnings "The +corex tags disagree: ${claims}. Such a mix may work, and may not.")
  endif()
  if(NOT Ixformer_CXX11_ABI STREQUAL BridgeTorch_CXX11_ABI)
    string(CONCAT warning "ixformer has _GLIBCXX_USE_CXX11_ABI=${Ixformer_CXX11_ABI}, and torch "
                  "${BridgeTorch_CXX11_ABI}. Set Python3_EXECUTABLE to the Python whose torch "
                  "ixformer was built for.")
    list(APPEND warnings "${warning}")
  endif()
  set(${out} "${warnings}" PARENT_SCOPE)
endfunction()

# Sets, for the caller, what the package's libraries tell; or Ixformer_REASON.
function(_ixbridge_ixformer_judge libraries sdk)
  _ixbridge_ixformer_known_folders(known "${sdk}")
  _ixbridge_inspect_ixformer(report "${libraries}" "${known}")
  _ixbridge_facts(Ixformer_API "${report}" api)
  if(Ixformer_API STREQUAL "")
    _ixbridge_rule(namespaces apis)
    list(TRANSFORM namespaces REPLACE "^.*=" "")
    list(JOIN namespaces " or " namespaces)
    string(CONCAT reason "No library in ${Ixformer_ROOT_DIR} exports a function of ${namespaces}. "
                  "Run `bridgecheck doctor` to see what they hold.")
    set(Ixformer_REASON "${reason}" PARENT_SCOPE)
    return()
  endif()
  _ixbridge_facts(Ixformer_LIBRARIES "${report}" linked)
  _ixbridge_facts(Ixformer_CXX11_ABI "${report}" abi)
  _ixbridge_facts(Ixformer_NEEDS_PYTHON "${report}" needs_python)
  _ixbridge_facts(more "${report}" folder)
  if(Ixformer_CXX11_ABI STREQUAL "")
    set(Ixformer_CXX11_ABI "${BridgeTorch_CXX11_ABI}")
  endif()
  set(Ixformer_RUNTIME_DIRS ${known} ${more})
  list(REMOVE_DUPLICATES Ixformer_RUNTIME_DIRS)
  _ixbridge_rule(unwanted no_run_path)
  list(FILTER Ixformer_RUNTIME_DIRS EXCLUDE REGEX "${unwanted}")

  _ixbridge_version_mismatch(mismatch Ixformer "${Ixformer_VERSION}")
  if(NOT mismatch STREQUAL "")
    set(Ixformer_REASON "${Ixformer_ROOT_DIR} ${mismatch}.")
  elseif(NOT BridgeTorch_FOUND)
    set(Ixformer_REASON "${Ixformer_ROOT_DIR} needs torch. ${BridgeTorch_REASON}")
  else()
    _ixbridge_ixformer_warnings(Ixformer_WARNINGS "${sdk}")
  endif()
  foreach(result IN ITEMS API LIBRARIES CXX11_ABI NEEDS_PYTHON RUNTIME_DIRS REASON WARNINGS)
    set(Ixformer_${result} "${Ixformer_${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

function(_ixbridge_ixformer_library_target target)
  add_library(${target} INTERFACE IMPORTED)
  # The vendor's libraries have no path to torch. They inherit a DT_RPATH, but not a DT_RUNPATH.
  set_target_properties(
    ${target} PROPERTIES INTERFACE_LINK_DIRECTORIES "${Ixformer_RUNTIME_DIRS}"
                         INTERFACE_LINK_OPTIONS "LINKER:--disable-new-dtags")
  foreach(library IN LISTS ARGN)
    _ixbridge_link_file(${target} "${library}")
  endforeach()
endfunction()

# Sets, for the caller, what the package has for kernels on raw pointers.
function(_ixbridge_ixformer_raw_kernels)
  set(top "${Ixformer_ROOT_DIR}/csrc/include")
  _ixbridge_first_file(header "${top}" ixformer/kernels/kernels.h)
  _ixbridge_first_file(library "${Ixformer_ROOT_DIR}" libixformer_kernels.so)
  _ixbridge_watch("${top}/ixformer/kernels/kernels.h" ${library})
  set(Ixformer_KERNELS_LIBRARY "${library}" PARENT_SCOPE)
  if(NOT header STREQUAL "") # Projects include it both with and without ixformer/ in front.
    set(Ixformer_INCLUDE_DIRS "${top}" "${top}/ixformer" PARENT_SCOPE)
  endif()
endfunction()

function(_ixbridge_ixformer_raw_targets sdk)
  if(Ixformer_headers_FOUND AND NOT TARGET Ixformer::headers)
    set(folders ${Ixformer_INCLUDE_DIRS})
    if(NOT sdk STREQUAL "") # The headers include the runtime's.
      list(APPEND folders "${sdk}/include")
    endif()
    add_library(Ixformer::headers INTERFACE IMPORTED)
    set_property(TARGET Ixformer::headers PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${folders}")
  endif()
  if(Ixformer_kernels_FOUND AND NOT TARGET Ixformer::kernels)
    _ixbridge_ixformer_library_target(Ixformer::kernels "${Ixformer_KERNELS_LIBRARY}")
    if(Ixformer_headers_FOUND)
      target_link_libraries(Ixformer::kernels INTERFACE Ixformer::headers)
    endif()
  endif()
endfunction()

function(_ixbridge_find_ixformer)
  set(results API LIBRARIES CXX11_ABI NEEDS_PYTHON RUNTIME_DIRS WARNINGS INCLUDE_DIRS
      KERNELS_LIBRARY)
  foreach(result IN LISTS results)
    set(Ixformer_${result} "")
  endforeach()
  _ixbridge_inspect_python(report Ixformer_REASON)
  _ixbridge_facts(Ixformer_ROOT_DIR "${report}" ixformer_root)
  _ixbridge_facts(Ixformer_VERSION "${report}" ixformer_version)
  _ixbridge_facts(Ixformer_COREX_VERSION "${report}" ixformer_corex)
  _ixbridge_facts(Ixformer_PYTHON_PATH "${report}" ixformer_needs_path)
  if(Ixformer_REASON STREQUAL "")
    _ixbridge_facts(Ixformer_REASON "${report}" ixformer_problem)
  endif()
  if(Ixformer_REASON STREQUAL "")
    _ixbridge_facts(libraries "${report}" ixformer_library)
    _ixbridge_corex_root(sdk)
    _ixbridge_ixformer_judge("${libraries}" "${sdk}")
    _ixbridge_ixformer_raw_kernels()
  endif()
  _ixbridge_component(Ixformer headers "${Ixformer_INCLUDE_DIRS}")
  _ixbridge_component(Ixformer kernels "${Ixformer_KERNELS_LIBRARY}")
  list(APPEND results headers_FOUND kernels_FOUND)
  foreach(api IN ITEMS infer torch_ext)
    string(REGEX MATCH "^${api}$" evidence "${Ixformer_API}")
    _ixbridge_component(Ixformer ${api} "${evidence}")
    list(APPEND results ${api}_FOUND)
  endforeach()

  _ixbridge_conclude(Ixformer Ixformer_ROOT_DIR)
  if(Ixformer_FOUND AND NOT TARGET Ixformer::ixformer)
    _ixbridge_ixformer_library_target(Ixformer::ixformer ${Ixformer_LIBRARIES})
    target_link_libraries(Ixformer::ixformer INTERFACE BridgeTorch::torch)
  endif()
  if(Ixformer_FOUND)
    _ixbridge_ixformer_raw_targets("${sdk}")
  endif()
  foreach(warning IN LISTS Ixformer_WARNINGS)
    if(NOT Ixformer_FIND_QUIETLY)
      message(WARNING "${warning}")
    endif()
  endforeach()
  foreach(result IN ITEMS FOUND REASON ROOT_DIR VERSION COREX_VERSION PYTHON_PATH ${results})
    set(Ixformer_${result} "${Ixformer_${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

find_package(BridgeTorch QUIET MODULE)
_ixbridge_find_ixformer()
cmake_policy(POP)
