"""Evidence and reasons."""
