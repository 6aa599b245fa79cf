"""Lets pydantic and FastAPI read and write messages as ProtoJSON, protobuf's JSON format.

Users do not import this package. The methods of `Message` that pydantic calls import it.
"""
