ixbridge_pytest(doctor .)
