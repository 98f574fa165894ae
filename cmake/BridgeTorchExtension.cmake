# bridge_add_torch_extension(<name> SOURCES <file>... [LIBRARIES <item>...] [OPTIONS <flag>...]
#                            [INSTALL_DESTINATION <dir> [COMPONENT <name>]])
#
# Adds the target <name>, whose file is <name>.so in the current build folder: an extension for the
# torch of Python3_EXECUTABLE. It may be a pybind11 module or a library of TORCH_LIBRARY operators.
#
# Its .cu sources are compiled as by bridge_device_sources(), with OPTIONS and the flags of torch's
# own builder, for TORCH_CUDA_ARCH_LIST unless IXBRIDGE_ARCH is set. After each link the file is
# verified and imported, and must have code for the architectures that were asked for. With
# INSTALL_DESTINATION it is installed there, if it verifies again. docs/kernels.md has the rest.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/BridgeDeviceSources.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/BridgeVerify.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/parse.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/device/uncompiled.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/extension/pybind11_tags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/find/packages.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/find/run_path.cmake")

function(bridge_add_torch_extension name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "INSTALL_DESTINATION;COMPONENT"
                        "SOURCES;LIBRARIES;OPTIONS")
  _ixbridge_extension_check_call()
  _ixbridge_find_once(CoreX)
  _ixbridge_find_once(BridgeTorch)
  if(NOT TARGET BridgeTorch::python)
    message(FATAL_ERROR "${name} cannot be built. "
                        "${BridgeTorch_REASON}${BridgeTorch_PYTHON_REASON}")
  endif()

  get_property(modules GLOBAL PROPERTY _IXBRIDGE_MODULE_DIR)
  set(fallback "${CMAKE_CURRENT_BINARY_DIR}/${name}_operators_only.cpp")
  configure_file("${modules}/detail/extension/operators_only.cpp.in" "${fallback}" @ONLY)
  add_library(${name} MODULE ${arg_SOURCES} "${fallback}")
  _ixbridge_link_privately(${name} ${arg_LIBRARIES} BridgeTorch::python)
  _ixbridge_pybind11_tags(tags)
  target_compile_definitions(${name} PRIVATE TORCH_EXTENSION_NAME=${name}
                                             TORCH_API_INCLUDE_EXTENSION_H ${tags})

  set_property(TARGET ${name} PROPERTY _IXBRIDGE_ARCHITECTURES ${CoreX_ARCHITECTURES})
  # Even with no .cu file so far, since target_sources() may bring one.
  _ixbridge_device_toolchain()
  _ixbridge_extension_device_code()
  if(BridgeTorch_HAS_CUDA AND TARGET CoreX::cudart AND NOT device_kind STREQUAL "nvcc")
    _ixbridge_link_privately(${name} CoreX::cudart) # torch's stream headers include the runtime's.
  endif()

  _ixbridge_extension_run_path(run_path)
  # DT_RPATH, since torch's libraries inherit that and may have no path to the SDK of their own.
  target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(
    ${name}
    PROPERTIES PREFIX ""
               DEBUG_POSTFIX ""
               LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>"
               BUILD_RPATH "${run_path}"
               INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET ${name} APPEND PROPERTY INSTALL_RPATH ${run_path})
  _ixbridge_extension_verify()
  set_property(GLOBAL APPEND PROPERTY _IXBRIDGE_EXTENSIONS ${name})
  get_property(installed TARGET ${name} PROPERTY INSTALL_RPATH)
  set_property(TARGET ${name} PROPERTY _IXBRIDGE_RUN_PATHS "${run_path} ${installed}")
  _ixbridge_at_end(_ixbridge_finish_extensions)
endfunction()

# CMake pads the run path of a file that it will install with colons, which the loader reads as the
# working folder. An extension gets its final path at once, unless the project has given it
# libraries or run paths of its own.
function(_ixbridge_finish_extensions)
  get_property(extensions GLOBAL PROPERTY _IXBRIDGE_EXTENSIONS)
  foreach(name IN LISTS extensions)
    foreach(property IN ITEMS LINK_LIBRARIES LINK_DIRECTORIES BUILD_RPATH INSTALL_RPATH
        _IXBRIDGE_RUN_PATHS)
      get_property(${property} TARGET ${name} PROPERTY ${property})
    endforeach()
    list(FILTER LINK_LIBRARIES EXCLUDE REGEX "^(BridgeTorch|CoreX|CUDA|Ixformer)::")
    _ixbridge_directory_variable(skipped ${name} CMAKE_SKIP_INSTALL_RPATH)
    if("${LINK_LIBRARIES}${LINK_DIRECTORIES}" STREQUAL "" AND NOT skipped
       AND "${BUILD_RPATH} ${INSTALL_RPATH}" STREQUAL "${_IXBRIDGE_RUN_PATHS}")
      set_property(TARGET ${name} PROPERTY BUILD_WITH_INSTALL_RPATH ON)
    endif()
  endforeach()
endfunction()

# The functions below read the variables of the running bridge_add_torch_extension() call.

function(_ixbridge_extension_check_call)
  set(mistake "")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    set(mistake "unknown arguments: ${arg_UNPARSED_ARGUMENTS}. Sources follow SOURCES")
  elseif(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    set(mistake "Python cannot import '${name}'. Use letters, digits and underscores")
  elseif("${arg_SOURCES}" STREQUAL "")
    set(mistake "give at least one file after SOURCES")
  elseif(INSTALL_DESTINATION IN_LIST arg_KEYWORDS_MISSING_VALUES
         OR (DEFINED arg_COMPONENT AND NOT DEFINED arg_INSTALL_DESTINATION))
    set(mistake "give a folder after INSTALL_DESTINATION")
  elseif(NOT CMAKE_CXX_COMPILER_LOADED)
    set(mistake "add CXX to the project's LANGUAGES")
  endif()
  if(NOT mistake STREQUAL "")
    message(FATAL_ERROR "bridge_add_torch_extension: ${mistake}.")
  endif()
endfunction()

# The flags that torch.utils.cpp_extension gives its device compiler; on CoreX, the vendor's torch.
function(_ixbridge_extension_torch_flags out)
  set(flags -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__
            -D__CUDA_NO_BFLOAT16_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__)
  if(device_kind STREQUAL "nvcc")
    set(${out} ${flags} --expt-relaxed-constexpr PARENT_SCOPE)
    return()
  endif()
  list(APPEND flags -D__ILUVATAR__ -D__ILUVATAR_WORKAROUND__ -D__ILUVATAR_DIAG__)
  # These are known from CoreX 3.2.3 only.
  foreach(flag IN ITEMS -cl-single-precision-constant "-mllvm;--bonus-inst-threshold=0")
    _ixbridge_device_takes(taken "${device_command}" ${flag})
    if(taken)
      list(APPEND flags ${flag})
    endif()
  endforeach()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

function(_ixbridge_extension_device_code)
  if(NOT device_reason STREQUAL "" AND ";${arg_SOURCES};" MATCHES ";[^;$]*\\.cu;")
    message(FATAL_ERROR "The device code of ${name} cannot be compiled. ${device_reason}")
  elseif(NOT device_reason STREQUAL "")
    _ixbridge_forbid_cuda_sources(${name} "${device_reason}")
    return()
  endif()
  _ixbridge_device_target(options ${name} "${arg_OPTIONS}")
  _ixbridge_extension_torch_flags(flags)
  _ixbridge_add_cuda_flags(${name} ${flags} ${options})
  foreach(source IN LISTS arg_SOURCES)
    if(source MATCHES "^[^$]*\\.cu$")
      _ixbridge_device_source_options(${name} "${source}" "")
    endif()
  endforeach()

  set(asked "${TORCH_CUDA_ARCH_LIST}")
  if(asked STREQUAL "")
    _ixbridge_environment(asked TORCH_CUDA_ARCH_LIST)
  endif()
  _ixbridge_parse(torch-architectures "${asked}")
  set(architectures "${answer_architectures}")
  if(device_kind STREQUAL "corex" AND NOT TORCH_CUDA_ARCH_LIST)
    # FindCoreX has weighed the environment's names. NVIDIA's stay, so that configure reports them.
    list(FILTER architectures EXCLUDE REGEX "^ivcore")
  endif()
  if(architectures AND NOT CMAKE_CUDA_ARCHITECTURES MATCHES "ivcore")
    set_property(TARGET ${name} PROPERTY CUDA_ARCHITECTURES "${architectures}")
  endif()
  if(arg_SOURCES MATCHES "\\.cu($|[;>])" AND NOT BridgeTorch_HAS_CUDA
     AND NOT IXBRIDGE_VENDOR_DEVICE STREQUAL "cpu")
    message(WARNING "${BridgeTorch_ROOT_DIR} has no CUDA, so it cannot give ${name} a tensor on a "
                    "card. Set Python3_EXECUTABLE to the Python that has the card's torch.")
  endif()
endfunction()

function(_ixbridge_extension_run_path out)
  set(folders ${IXBRIDGE_RUNTIME_DIRS} ${device_runtime_dirs})
  if(arg_LIBRARIES MATCHES "Ixformer::")
    list(APPEND folders ${Ixformer_RUNTIME_DIRS})
  endif()
  list(APPEND folders ${BridgeTorch_LIBRARY_DIRS})
  if(CoreX_FOUND AND (BridgeTorch_HAS_CUDA OR arg_LIBRARIES MATCHES "(CoreX|CUDA)::"))
    list(APPEND folders ${CoreX_DRIVER_DIR} "${CoreX_LIBRARY_DIR}")
  endif()
  _ixbridge_run_path(folders ${folders})
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

function(_ixbridge_extension_verify)
  # A PYBIND11_MODULE of another name would otherwise be imported as the empty module.
  set(checks IMPORT PYTHON "${BridgeTorch_PYTHON_EXECUTABLE}" PROVIDED "libcuda.so*"
             ARCH "$<TARGET_PROPERTY:${name},_IXBRIDGE_ARCHITECTURES>"
             OPTIONS --error device-arch/other --require PyInit_${name} --require "!PyInit_*")
  bridge_verify(${name} ${checks})
  if(DEFINED arg_INSTALL_DESTINATION)
    set(component "")
    if(DEFINED arg_COMPONENT)
      set(component COMPONENT "${arg_COMPONENT}")
    endif()
    bridge_verify(${name} ${checks} INSTALL_DESTINATION "${arg_INSTALL_DESTINATION}" ${component})
    install(TARGETS ${name} LIBRARY DESTINATION "${arg_INSTALL_DESTINATION}" ${component})
  endif()
endfunction()
