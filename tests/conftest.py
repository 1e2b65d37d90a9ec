def pytest_configure(config):
    config.addinivalue_line("markers", "slow: builds an environment, and needs a package index")
