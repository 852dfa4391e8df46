"""What a user can do, one module for each feature. The API and the command line call only these."""
