# _ixbridge_vendor_labels(<out> <architecture>...): what a vendor build is for, such as
# corex-3.2.3;ivcore10, in the letters that rpm and dpkg both take in a name.
function(_ixbridge_vendor_labels out)
  set(labels "corex-${CoreX_VERSION}" ${ARGN})
  string(TOLOWER "${labels}" labels)
  list(TRANSFORM labels REPLACE "[^-a-z0-9.]" ".")
  list(TRANSFORM labels REPLACE "-$" "")
  set(${out} "${labels}" PARENT_SCOPE)
endfunction()
