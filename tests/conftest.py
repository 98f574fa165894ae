"""Makes a pytest run that skipped everything show as skipped in ctest, not as passed."""

CTEST_SKIP = 77


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and outcomes.get("skipped") and not outcomes.get("passed"):
        session.exitstatus = CTEST_SKIP
