"""`--report`: the results and the file's themes, as one HTML file that needs nothing else."""
