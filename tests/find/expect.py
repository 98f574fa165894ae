"""What a layout expects of the Find modules' variables."""


def register(layouts, arrange):
    layouts[arrange.__name__] = arrange
    return arrange


def sdk_is(root, version="3.2.3", **more):
    return {"CoreX_FOUND": "TRUE", "CoreX_ROOT_DIR": root, "CoreX_VERSION": version, **more}


def no_sdk(reason):
    return {"CoreX_FOUND": "FALSE", "CoreX_ROOT_DIR": "", "CoreX_REASON": reason}


def ixformer_is(package, api, **more):
    return {"Ixformer_FOUND": "TRUE", "Ixformer_ROOT_DIR": package, "Ixformer_API": api, **more}


def no_ixformer(reason):
    return {"Ixformer_FOUND": "FALSE", "Ixformer_REASON": reason}


def assert_holds(expected, values):
    for name, value in expected.items():
        if name.endswith(("_REASON", "_WARNINGS")) and value:
            assert value in values[name], name
        else:
            assert values[name] == str(value), name
