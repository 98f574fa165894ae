include_guard(GLOBAL)

# _ixbridge_link_file(<interface target> <file>)
#
# Given the path of a library that has no SONAME, the linker records that path in DT_NEEDED, and
# the result works on one host only. CMake avoids that for a plain lib*.so; -l:<name> does for all.
function(_ixbridge_link_file target file)
  get_filename_component(folder "${file}" DIRECTORY)
  get_filename_component(name "${file}" NAME)
  set(item "-l:${name}")
  if(folder MATCHES "/stubs$")
    # CMake would put a link directory in the run path, and a stub must never be loaded.
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS "-L${folder}")
  elseif(name MATCHES "^lib.*\\.so$")
    set(item "${file}")
  else()
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_DIRECTORIES "${folder}")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${item}")
endfunction()
