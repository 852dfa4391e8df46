"""`make bench`: real servers, measured from outside, beside their peers. docs/performance.md has the method."""
