"""Messages in pydantic and FastAPI, as ProtoJSON. Only `Message`'s hooks for pydantic come here."""
