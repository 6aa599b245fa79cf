"""Lets pydantic and FastAPI read and write messages as ProtoJSON, protobuf's JSON format.

Users do not import this package. `Message` has the methods that pydantic looks for, and those
methods import `hooks`, so start there. `validation` turns input into a message, `filtering` applies
`include` and `exclude` to output, and `json_schema` describes a message class for OpenAPI.
"""
