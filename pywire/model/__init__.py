"""Messages and enums as Python classes: declaration, reflection and editing. No format is here."""
