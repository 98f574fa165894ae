ixbridge_pytest(downstream.bare test_package.py test_prebuilt.py)
ixbridge_pytest(downstream.cross test_cross.py)
ixbridge_pytest(downstream.subproject test_subproject.py)
ixbridge_pytest(downstream.vendor test_vendor.py test_raw_kernels.py)
