ixbridge_pytest(doctor EARLY .)
