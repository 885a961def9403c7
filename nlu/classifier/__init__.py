"""The intent classifier, which users retrain."""
