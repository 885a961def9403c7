"""Simulated buyers, who know the sellers only by what they say."""
