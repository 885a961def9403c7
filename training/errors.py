"""Why a model cannot be trained."""

from nlu.errors import UserError


class TrainingError(UserError):
    """Sources that are each readable cannot be made into a model, or the model cannot be written."""
