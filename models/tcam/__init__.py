"""TCAM, the temporal context-aware mixture model (Yin, Cui, Chen, Hu and Huang, SIGMOD 2014)."""
