"""The one error that this package raises."""


class ServiceError(Exception):
    """A service could not be fetched, started or stopped. The message says what to do next."""
