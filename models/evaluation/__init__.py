"""How accurate a model is on a recorded stream, beside the baselines it has to beat."""
