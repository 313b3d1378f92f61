"""Puts posts on the events topic."""
