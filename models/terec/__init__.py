"""TeRec (Chen, Yin, Yao and Cui, VLDB 2013): latent factors that take a few steps on every event."""
