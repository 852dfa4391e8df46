"""The database: connections, the one writer, tables and migrations. It holds no rules."""
