# The first lines of the text behind ixb_build_record(); the planner adds its choices and routes.
# It names no build folder, so that two builds of one commit are identical.

# The card's architectures, even where no compiler is at hand to build for them.
function(_ixbridge_known_architectures out)
  set(${out} "" PARENT_SCOPE)
  foreach(source IXB_DEVICE_ARCH CoreX_ARCHITECTURES IXBRIDGE_ARCH)
    if(${source})
      set(${out} "${${source}}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# _ixbridge_sources_digest(<out> <INCLUDE or EXCLUDE>): the Python module's, or the library's.
function(_ixbridge_sources_digest out python)
  set(bridge "${PROJECT_SOURCE_DIR}/bridge")
  _ixbridge_glob(sources "${bridge}" * RECURSE RELATIVE)
  list(FILTER sources INCLUDE REGEX "(^|/)[^./][^/]*\\.(c|cpp|cu|cuh|h|in|txt)$")
  list(FILTER sources ${python} REGEX "^python/")
  list(SORT sources)
  set(digests "")
  foreach(source IN LISTS sources)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${bridge}/${source}")
    file(SHA1 "${bridge}/${source}" digest)
    string(APPEND digests "${source} ${digest}\n")
  endforeach()
  string(SHA1 digests "${digests}")
  set(${out} ${digests} PARENT_SCOPE)
endfunction()

function(_ixbridge_record_module out)
  set(lines "")
  if(IXB_MODULE_REASON STREQUAL "")
    string(APPEND lines "module _native${BridgeTorch_PYTHON_EXT_SUFFIX}\n")
    # The module's run path depends on where it and the library are installed.
    string(SHA1 layout "${SKBUILD}:${CMAKE_INSTALL_LIBDIR}:${IXBRIDGE_INSTALL_PYTHONDIR}")
    _ixbridge_sources_digest(sources INCLUDE)
    string(APPEND lines "module-layout ${layout}\n" "module-sources ${sources}\n")
  endif()
  set(${out} "${lines}" PARENT_SCOPE)
endfunction()

# Digests of the library's sources, of the planner that writes the generated ones, and of which are
# compiled. A prebuilt is reused only if the first two are this tree's.
function(_ixbridge_record_digests out)
  _ixbridge_sources_digest(digests EXCLUDE)
  set(compiled ${IXB_COMPILED})
  list(SORT compiled)
  string(SHA1 compiled
         "${compiled} ${IXB_DEVICE_MEMORY} ${IXB_DEVICE_FEATURES} ${IXB_DEVICE_MOVES}")
  set(${out} "sources ${digests}\nplanner ${IXB_PLANNER_DIGEST}\ncompiled ${compiled}\n"
      PARENT_SCOPE)
endfunction()

function(_ixbridge_record_facts)
  set(record "ixbridge-build-record 1\n")
  string(APPEND record "version ${PROJECT_VERSION}\n" "machine ${CMAKE_SYSTEM_PROCESSOR}\n")
  if(CoreX_FOUND)
    string(APPEND record "corex ${CoreX_VERSION}\n")
  endif()
  _ixbridge_known_architectures(architectures)
  if(architectures)
    list(JOIN architectures " " architectures)
    string(APPEND record "arch ${architectures}\n")
  endif()
  if(IXB_USES_TORCH)
    string(APPEND record "torch ${BridgeTorch_VERSION}\n" "cxx11-abi ${BridgeTorch_CXX11_ABI}\n"
                         "python ${BridgeTorch_PYTHON_VERSION}\n")
  endif()
  foreach(provider IN LISTS IXB_PROVIDERS)
    string(APPEND record "${IXB_${provider}_RECORD}")
  endforeach()
  _ixbridge_record_module(module)
  _ixbridge_record_digests(digests)
  _ixbridge_fact(device-settings "${IXB_DEVICE_MEMORY} ${IXB_DEVICE_FEATURES}")
  _ixbridge_fact(ixformer-settings "moves ${IXB_DEVICE_MOVES}")
  _ixbridge_fact(record "${record}${digests}${module}")
endfunction()

_ixbridge_record_facts()
