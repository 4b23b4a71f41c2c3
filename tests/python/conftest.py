def pytest_ignore_collect(collection_path, config):
    """The modules in runtimes/ import the runtimes, which `make test` does not install."""
    if collection_path.name == "runtimes" and "not runtimes" in config.getoption("markexpr"):
        return True
    return None
