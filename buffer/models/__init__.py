"""Language models behind a network, each as a thread-safe `model(prompt, schema) -> dict`."""

from ..errors import BadAnswer, QuotaExceeded
from .anthropic_api import Anthropic
from .openai_api import OpenAICompatible
from .remote import RemoteModel

__all__ = ["Anthropic", "BadAnswer", "OpenAICompatible", "QuotaExceeded", "RemoteModel"]
