# tests/matrix/packaging runs the slow tests, in slow/.
if(IXBRIDGE_BRIDGE)
  ixbridge_pytest(packaging_bare EARLY test_bare.py test_command.py)
  ixbridge_pytest(packaging_gate EARLY test_gate.py test_macro.py)
endif()
