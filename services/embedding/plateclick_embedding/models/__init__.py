"""The encoder protocols, and the references to, download of and loading of models."""
