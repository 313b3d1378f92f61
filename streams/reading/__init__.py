"""Turns what people have (records of a topic, request bodies, files) into posts."""
