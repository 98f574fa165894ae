import pytest
from find.expect import assert_holds
from find.layouts import LAYOUTS
from support.machine import Machine


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout(name, tmp_path):
    machine = Machine(tmp_path)
    expected = LAYOUTS[name](machine)
    assert_holds(expected, machine.configure().values)
