"""How a model's readings differ from recorded Watson output."""
