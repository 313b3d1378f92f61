"""Turns what people have (records of a topic, request bodies, files) into posts.

A record starts in `records.py`. Unless one of the `lanes` takes it, `shapes.py` finds its events, with
`networks` or `objects.py`, and `events.py` checks each and makes it a post. A file starts in `files.py`,
where `kinds` cuts it into such records.
"""
