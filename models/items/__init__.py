"""The item side: what every worker knows of all items, and how workers keep each other up to date."""
