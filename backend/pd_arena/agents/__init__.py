"""Agent definitions, their YAML files and the default roster."""
