// A test fixture: c10/cuda includes this file, and needs nothing from it.
