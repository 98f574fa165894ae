# _ixbridge_build_record(<out>): the text behind ixb_build_record(). It names no build folder, so
# that two builds of one commit are identical.

function(_ixbridge_build_record out)
  set(record "ixbridge-build-record 1\n")
  string(APPEND record "version ${PROJECT_VERSION}\n" "machine ${CMAKE_SYSTEM_PROCESSOR}\n")
  if(CoreX_FOUND)
    string(APPEND record "corex ${CoreX_VERSION}\n")
  endif()
  if(device IN_LIST IXB_PROVIDERS)
    list(JOIN IXB_DEVICE_ARCH " " architectures)
    string(APPEND record "arch ${architectures}\n")
  endif()
  if(aten IN_LIST IXB_PROVIDERS)
    string(APPEND record "torch ${BridgeTorch_VERSION}\n" "cxx11-abi ${BridgeTorch_CXX11_ABI}\n"
                         "python ${BridgeTorch_PYTHON_VERSION}\n")
  endif()
  if(ixformer IN_LIST IXB_PROVIDERS)
    string(APPEND record "ixformer ${Ixformer_VERSION}\n" "ixformer-api ${Ixformer_API}\n"
                         "vendor-device ${IXBRIDGE_VENDOR_DEVICE}\n")
  endif()
  foreach(op IN LISTS IXB_OPERATORS)
    _ixbridge_providers_of(providers ${IXB_${op}_SERVING})
    list(JOIN providers " " providers)
    string(APPEND record "serves ${op} ${providers}\n")
  endforeach()
  set(${out} "${record}" PARENT_SCOPE)
endfunction()
