"""Taking jobs and playing them."""
