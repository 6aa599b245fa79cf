"""From the text of one `.proto` file to its descriptor. Start at `parser`."""
