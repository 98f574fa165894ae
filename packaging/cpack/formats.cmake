# cpack reads this once for each format, with CPACK_GENERATOR set to it.

cmake_policy(VERSION 3.16...4.0)
if(CPACK_INSTALLED_DIRECTORIES)
  message(FATAL_ERROR "`packaging/build source` makes the source tarball.")
endif()

# With Make, cpack builds first too, but hides the findings in a log file.
if(CPACK_CMAKE_GENERATOR MATCHES "Makefiles")
  execute_process(COMMAND "${CPACK_IXBRIDGE_CMAKE}" --build "${CPACK_IXBRIDGE_BUILD}"
                  RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "The build failed, so no package was made.\n${log}")
  endif()
endif()

if(NOT CPACK_IXBRIDGE_RELEASE)
  set(CPACK_IXBRIDGE_RELEASE 1)
endif()
set(release "${CPACK_IXBRIDGE_RELEASE}${CPACK_IXBRIDGE_LABEL}")
set(version "${CPACK_PACKAGE_VERSION}-${release}")
set(checker "")
if(CPACK_IXBRIDGE_LABEL)
  # No host-only package, of whatever version, sorts above a vendor build.
  set(CPACK_RPM_PACKAGE_EPOCH 1)
  set(CPACK_DEBIAN_PACKAGE_EPOCH 1)
  string(PREPEND version "1:")
endif()
if(CPACK_IXBRIDGE_LABEL OR CPACK_IXBRIDGE_PYTHON)
  set(checker tools) # For the check after an install.
endif()
set(scripts "${CPACK_IXBRIDGE_BUILD}/packaging/scripts")
list(JOIN CPACK_IXBRIDGE_PROVIDES ", " provides)

# _ixbridge_same_build(<out> <RPM or DEBIAN> <component>...): requires those of this very build.
function(_ixbridge_same_build out format)
  set(requirements "")
  foreach(component IN LISTS ARGN)
    set(name "${CPACK_IXBRIDGE_${format}_${component}}")
    if(name AND format STREQUAL "RPM")
      list(APPEND requirements "${name} = ${version}")
    elseif(name)
      list(APPEND requirements "${name} (= ${version})")
    endif()
  endforeach()
  list(JOIN requirements ", " requirements)
  set(${out} "${requirements}" PARENT_SCOPE)
endfunction()

# _ixbridge_add_torch_owner(<variable> <rpm or deb>)
function(_ixbridge_add_torch_owner variable format)
  if(CPACK_IXBRIDGE_PYTHON)
    execute_process(COMMAND "${CMAKE_CURRENT_LIST_DIR}/../host-facts" torch-owner ${format}
                            "${CPACK_IXBRIDGE_PYTHON}"
                    OUTPUT_VARIABLE owner OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(JOIN ", " requirements "${${variable}}" ${owner})
    set(${variable} "${requirements}" PARENT_SCOPE)
  endif()
endfunction()

set(ENV{_IXBRIDGE_CPACK} "${CPACK_GENERATOR}") # for the install rules
if(CPACK_GENERATOR STREQUAL "RPM")
  set(CPACK_RPM_COMPONENT_INSTALL ON)
  set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
  set(CPACK_RPM_PACKAGE_RELEASE "${release}")
  set(CPACK_RPM_PACKAGE_GROUP Development/Libraries)
  set(CPACK_RPM_RUNTIME_PACKAGE_PROVIDES "${provides}")
  set(CPACK_RPM_TOOLS_PACKAGE_REQUIRES "libstdc++.so.6()(64bit)")
  # Before CMake 4.1, cpack writes no Recommends.
  set(CPACK_RPM_TOOLS_PACKAGE_SUGGESTS "libarchive.so.13()(64bit)")
  _ixbridge_same_build(CPACK_RPM_DEVELOPMENT_PACKAGE_REQUIRES RPM runtime tools)
  _ixbridge_same_build(CPACK_RPM_PYTHON_PACKAGE_REQUIRES RPM runtime)
  _ixbridge_add_torch_owner(CPACK_RPM_PYTHON_PACKAGE_REQUIRES rpm)
  _ixbridge_same_build(CPACK_RPM_RUNTIME_PACKAGE_REQUIRES RPM ${checker})
  set(CPACK_RPM_RUNTIME_POST_INSTALL_SCRIPT_FILE "${scripts}/rpm-post")
  set(CPACK_RPM_RUNTIME_POST_UNINSTALL_SCRIPT_FILE "${CMAKE_CURRENT_LIST_DIR}/rpm-postun")
  set(CPACK_RPM_PYTHON_PRE_UNINSTALL_SCRIPT_FILE "${scripts}/prerm")

  # Folders that the system owns. The packages own all others, so that removal takes them too.
  set(shared share/man share/man/man1 share/man/man5 share/bash-completion
             share/bash-completion/completions lib/rpm lib/rpm/macros.d "${CPACK_IXBRIDGE_LIBDIR}"
             "${CPACK_IXBRIDGE_LIBDIR}/cmake" "${CPACK_IXBRIDGE_LIBDIR}/pkgconfig")
  list(TRANSFORM shared PREPEND "/usr/")
  set(folder "${CPACK_IXBRIDGE_PYTHON_SITE}")
  while(folder MATCHES "^/.")
    list(APPEND shared "${folder}")
    get_filename_component(folder "${folder}" DIRECTORY)
  endwhile()
  set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION ${shared})
elseif(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_RELEASE "${release}")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${CPACK_IXBRIDGE_BUILD}/lib"
                                                  ${CPACK_IXBRIDGE_RUNTIME_DIRS})
  set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_RUNTIME_PACKAGE_PROVIDES "${provides}")
  set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_LIST_DIR}/triggers"
                                                 "${scripts}/postinst" "${scripts}/postrm")
  set(CPACK_DEBIAN_PYTHON_PACKAGE_CONTROL_EXTRA "${scripts}/prerm")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  set(CPACK_DEBIAN_TOOLS_PACKAGE_DEPENDS "libstdc++6")
  set(CPACK_DEBIAN_TOOLS_PACKAGE_RECOMMENDS "libarchive13t64 | libarchive13")
  _ixbridge_same_build(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS DEBIAN runtime tools)
  _ixbridge_same_build(CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS DEBIAN runtime)
  _ixbridge_add_torch_owner(CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS deb)
  _ixbridge_same_build(CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS DEBIAN ${checker})
  # The Debian files give the trial a package of its own.
  set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONFLICTS ixbridge-trial)
  set(CPACK_DEBIAN_RUNTIME_PACKAGE_REPLACES ixbridge-trial)
  # The module needs what the library does, and dpkg-shlibdeps cannot see the staged library.
  set(CPACK_DEBIAN_PYTHON_PACKAGE_SHLIBDEPS OFF)
endif()
