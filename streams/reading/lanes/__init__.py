"""Fast lanes, which read a whole batch of terec's own events at once."""
