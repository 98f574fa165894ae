# Has the planner write the sources under IXB_GENERATED, bridge-report.json and the summary.
# docs/corex-host.md describes the report's fields.

# _ixbridge_report_fields(<object> <key>=<variable>...)
function(_ixbridge_report_fields object)
  foreach(pair IN LISTS ARGN)
    string(REGEX MATCH "^(.*)=(.*)$" pair "${pair}")
    _ixbridge_fact(report ${object}.${CMAKE_MATCH_1} string "${${CMAKE_MATCH_2}}")
  endforeach()
endfunction()

# _ixbridge_package_facts(<key> <package> <label> <detail> <key>=<variable>...)
function(_ixbridge_package_facts key package label detail)
  if(${package}_FOUND)
    _ixbridge_fact(report host.${key}.found bool 1)
    _ixbridge_fact(above "  ${label}  ${${package}_VERSION}${detail} in ${${package}_ROOT_DIR}")
  else()
    _ixbridge_fact(report host.${key}.found bool 0)
    _ixbridge_fact(above "  ${label}  not found")
  endif()
  _ixbridge_report_fields(host.${key} version=${package}_VERSION root=${package}_ROOT_DIR ${ARGN}
                          reason=${package}_REASON)
endfunction()

function(_ixbridge_host_facts)
  set(compiler "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
  _ixbridge_fact(above "ixbridge ${PROJECT_VERSION}")
  _ixbridge_report_fields(host machine=CMAKE_SYSTEM_PROCESSOR compiler=compiler cmake=CMAKE_VERSION
                          vendor_device=IXBRIDGE_VENDOR_DEVICE python=BridgeTorch_PYTHON_EXECUTABLE)
  _ixbridge_fact(report host.architectures list ${IXB_DEVICE_ARCH})
  _ixbridge_package_facts(corex CoreX "CoreX   " "" compiler=CoreX_COMPILER)
  _ixbridge_package_facts(torch BridgeTorch "torch   " " (C++11 ABI ${BridgeTorch_CXX11_ABI})"
                          cxx11_abi=BridgeTorch_CXX11_ABI card_reason=IXB_TORCH_CARD_REASON)
  _ixbridge_package_facts(ixformer Ixformer "ixformer" " (${Ixformer_API} API)" api=Ixformer_API)
  if(IXB_TORCH_CARD_REASON AND (CoreX_FOUND OR Ixformer_FOUND))
    _ixbridge_fact(below "  But ixformer and aten will decline every call on a card. \
${IXB_TORCH_CARD_REASON}")
  elseif(IXB_USES_TORCH AND NOT IXB_TORCH_CARD_REASON)
    _ixbridge_fact(below "  Tensors in host memory go to host before aten, unless aten is forced.")
  endif()
endfunction()

function(_ixbridge_build_facts)
  string(COMPARE EQUAL "${IXB_MODULE_REASON}" "" built)
  _ixbridge_fact(report python_module.built bool ${built})
  _ixbridge_report_fields(python_module reason=IXB_MODULE_REASON)
  if(BridgeTorch_FOUND AND NOT built)
    _ixbridge_fact(below "  The Python module is not built. ${IXB_MODULE_REASON}")
  endif()
  _ixbridge_report_fields(prebuilt library=IXB_PREBUILT_LIBRARY module=IXB_PREBUILT_MODULE)
  _ixbridge_fact(report prebuilt.notes list ${IXB_PREBUILT_NOTES})
  foreach(note IN LISTS IXB_PREBUILT_NOTES)
    _ixbridge_fact(last "  Prebuilt: ${note}")
  endforeach()

  set(report "${PROJECT_BINARY_DIR}/bridge-report.json")
  set(untried "Linked but not tried. On the card, run the trial:")
  _ixbridge_fact(report-file "${report}")
  if(SKBUILD) # pip deletes the build folder
    _ixbridge_fact(untried "${untried} ixbridge-trial --install")
    _ixbridge_fact(last
                   "  The same, as JSON: bridge-report.json, in the installed package's folder.")
    _ixbridge_fact(last "  For what this host has and lacks, run: bridgecheck doctor")
  else()
    _ixbridge_fact(untried "${untried} cmake --build ${CMAKE_BINARY_DIR} --target trial")
    _ixbridge_fact(last "  The same, as JSON: ${report}")
  endif()
endfunction()

_ixbridge_fact(build-folder "${CMAKE_BINARY_DIR}")
_ixbridge_fact(version ${PROJECT_VERSION})
_ixbridge_host_facts()
_ixbridge_build_facts()
_ixbridge_plan(ixbridge library)

set(IXB_HAVE_DEVICE 0)
if(device IN_LIST IXB_PROVIDERS)
  set(IXB_HAVE_DEVICE 1)
endif()
if(NOT IXB_USES_TORCH)
  set(IXB_HAVE_TORCH_CUDA 0)
endif()
configure_file("${PROJECT_SOURCE_DIR}/bridge/core/config.h.in"
               "${IXB_GENERATED}/core/config.h" @ONLY)
