"""What runs: reading events, the Faust worker, storage, HTTP and the command line."""
