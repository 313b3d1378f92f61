"""The whole product on one machine, with a stream to look at."""
