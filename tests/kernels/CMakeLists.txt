ixbridge_pytest(kernels_sources EARLY test_sources.py)
ixbridge_pytest(kernels_extension EARLY test_extension.py)
ixbridge_pytest(kernels_language EARLY test_language.py)
