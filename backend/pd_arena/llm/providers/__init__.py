"""The clients of the providers, one module for each wire format."""
