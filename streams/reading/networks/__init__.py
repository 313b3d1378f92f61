"""The social networks whose messages are recognised by their shape."""
