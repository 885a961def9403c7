"""Example sentences, training, Watson import, evaluation and comparison."""
