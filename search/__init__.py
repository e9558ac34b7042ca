"""The search for the best clustering parameters."""
