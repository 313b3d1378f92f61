"""Saving, loading and discarding all that an app id has learned."""
