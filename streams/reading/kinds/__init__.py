"""The kinds of file, each read into numbered JSON records for the one record reader."""
