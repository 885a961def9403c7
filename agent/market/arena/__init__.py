"""Seeded rounds between simulated buyers and real sellers, on a virtual clock."""
