if(IXBRIDGE_BRIDGE)
  ixbridge_pytest(faults_full_disk test_full_disk.py)
  ixbridge_pytest(faults_interruptions EARLY test_interruptions.py)
endif()
