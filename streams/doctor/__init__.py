"""Checking a cluster before a worker has to find out."""
