"""Why a model cannot be trained."""


class TrainingError(Exception):
    """Sources that are each readable cannot be made into a model, or the model cannot be written."""
