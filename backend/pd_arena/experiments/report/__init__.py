"""An experiment as one HTML file that opens offline."""
