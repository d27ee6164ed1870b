"""A transformer with one linear head per task. It needs only torch, transformers and NumPy."""
