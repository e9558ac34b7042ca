"""What the workers compute."""
