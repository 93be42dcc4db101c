"""What the learner replicates: catalog changes, vectors and user changes."""
