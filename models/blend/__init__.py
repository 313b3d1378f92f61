"""The default model: a small network that ranks candidates from every source, and learns online."""
