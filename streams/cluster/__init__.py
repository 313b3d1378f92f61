"""Reaching a Kafka cluster, and the topics that terec keeps there."""
