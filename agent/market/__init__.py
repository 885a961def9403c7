"""A local market: referee, simulated buyers and rivals, arena and practice page."""
