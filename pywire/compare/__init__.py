"""What changed between two messages of one type."""
