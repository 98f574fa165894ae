ixbridge_pytest(downstream.bare EARLY test_package.py test_prebuilt.py)
ixbridge_pytest(downstream.cross test_cross.py)
ixbridge_pytest(downstream.subproject EARLY test_subproject.py)
ixbridge_pytest(downstream.vendor EARLY test_vendor.py test_raw_kernels.py)
