# What a program must link besides the bridge. ixbridge::bridge and ixbridge.pc both give it.
#   IXB_PROGRAM_LINK_OPTIONS
#
# libixbridge.so never links libpython, or an interpreter would hold two. A program has none yet.

function(_ixbridge_program_link_options out)
  # The linker, unlike the loader, does not let the vendor's libraries inherit our run path.
  set(options ${IXB_RUNTIME_DIRS})
  list(TRANSFORM options PREPEND "-Wl,-rpath-link,")
  if(CoreX_FOUND AND IXB_RUNTIME_DIRS)
    # The driver may be absent where a program is built. bridgecheck has resolved all else.
    list(APPEND options -Wl,--allow-shlib-undefined)
  endif()
  if(IXB_NEEDS_PYTHON AND BridgeTorch_PYTHON_LIBRARY)
    list(APPEND options -Wl,--push-state,--no-as-needed "${BridgeTorch_PYTHON_LIBRARY}"
         -Wl,--pop-state)
    get_filename_component(folder "${BridgeTorch_PYTHON_LIBRARY}" DIRECTORY)
    if(NOT folder MATCHES "^(/usr)?/lib(64)?(/[^/]+-linux-[^/]+)?$")
      list(APPEND options "-Wl,-rpath,${folder}")
    endif()
  elseif(IXB_NEEDS_PYTHON)
    # Leave the linker to name the interpreter's symbols, since such a program could not start.
    list(REMOVE_ITEM options -Wl,--allow-shlib-undefined)
  endif()
  set(${out} "${options}" PARENT_SCOPE)
endfunction()

_ixbridge_program_link_options(IXB_PROGRAM_LINK_OPTIONS)
foreach(IXB_OPTION IN LISTS IXB_PROGRAM_LINK_OPTIONS)
  target_link_options(
    ixbridge INTERFACE "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${IXB_OPTION}>")
endforeach()
