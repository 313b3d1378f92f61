"""Apache Kafka on loopback, with neither Docker nor an installed Java."""
