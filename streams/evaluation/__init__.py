"""`terec evaluate`: planning the runs, running them, and showing what they found."""
