"""Text to a Watson-shaped classification, and that to a bid."""
