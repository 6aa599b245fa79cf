"""The rules that protoc holds a schema to, with a module for each kind of declaration."""
