"""The stream protocol's baselines. Each is a generator of lists that ranks first and learns second."""
