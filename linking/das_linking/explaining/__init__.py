"""Says what two texts share, and which words give an author away."""
