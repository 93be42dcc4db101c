"""Recipe features: the kernel PCA basis, prompt embeddings and ingredient indicators."""
