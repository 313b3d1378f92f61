"""The user side: what one shard knows of each of its users."""
