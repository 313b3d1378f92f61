"""A package, so that its workers stop when its tests are done."""
