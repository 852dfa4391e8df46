"""SQLModel tables. A change here needs a migration."""
