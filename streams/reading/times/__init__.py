"""Times, however they are spelled. `seconds.py` is the way in."""
