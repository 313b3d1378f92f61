"""Stored state: its format, its place in Kafka, and the local copy of it in RocksDB."""
