"""Looking after the store: backups, checks, and collecting what is no longer wanted."""
