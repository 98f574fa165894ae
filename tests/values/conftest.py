def pytest_generate_tests(metafunc):
    metafunc.parametrize(("op", "candidate"), metafunc.function.candidates)
