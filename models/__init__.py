"""What is learned: numpy and numba, with no Kafka, disk, clock or asyncio."""
