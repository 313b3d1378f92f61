"""The HTTP API and the page, served on the worker's event loop."""
