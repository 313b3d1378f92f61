"""From a command's signature to its flags, variables, configuration keys and help."""
