"""From a user to a list: gather candidates, score them by a model, keep the best, and say why."""
