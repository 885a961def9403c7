"""Trains and scores the reader's network. Only fitting it needs PyTorch."""
