"""The seller, its HTTP edge, the practice market and the command line."""
