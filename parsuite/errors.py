"""The errors that a user can mend. Each message gives the place, the cause and the remedy."""


class ParsuiteError(ValueError):
    """Base of every error that parsuite raises on purpose."""


class InputError(ParsuiteError):
    """A file or a corpus cannot be used as it is."""


class OutputError(ParsuiteError):
    """A file cannot be written."""


class ModelError(InputError):
    """A model file is damaged, foreign, or of a newer format."""


class UsageError(ParsuiteError):
    """An option has a wrong value, or options do not go together."""
