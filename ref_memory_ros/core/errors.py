"""The errors this package raises on purpose. Each says what came and what to do about it."""


class RefMemoryError(Exception):
    """The base of every error that this package raises on purpose."""


class SettingsError(RefMemoryError, ValueError):
    """A setting is unknown, of the wrong type or out of range."""


class InputError(RefMemoryError, ValueError):
    """A picture, box, text or file cannot be used."""


class LimitError(InputError):
    """A text, a picture or the memory would pass a stated limit. Nothing has changed."""


class UnknownIdError(RefMemoryError, LookupError):
    """No object or answer has this ID."""


class ModelError(RefMemoryError):
    """A model cannot be loaded or run."""


class MemoryFileError(RefMemoryError):
    """The memory file cannot be opened or written."""


class MemoryInUseError(MemoryFileError):
    """Another node or Session is writing the file."""


class TransformError(RefMemoryError):
    """No transform links two frames at the time asked for."""
