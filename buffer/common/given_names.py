"""Given names: the sexes that bear them, from Faker, and their pet forms, from `nicknames`."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache
from importlib import import_module

from .names import plain_words

_LOCALES = (
    "en", "en_GB", "en_IE", "en_IN", "en_NZ", "en_US", "cs_CZ", "de_DE", "es_ES", "fr_FR", "ig_NG",
    "it_IT", "nl_NL", "pl_PL", "pt_PT", "sv_SE", "sw", "yo_NG",
)  # fmt: skip


@cache
def _sexes() -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for locale in _LOCALES:
        lists = import_module(f"faker.providers.person.{locale}").Provider
        for sex in ("male", "female"):
            for name in getattr(lists, f"first_names_{sex}"):
                found[plain_words(name)][sex] += 1
    return dict(found)


def lists_with_name(name: str, sex: str) -> int:
    """Count the countries' lists that give this name to this sex."""
    return _sexes().get(name, Counter())[sex]


@cache
def _long_forms() -> dict[str, list[str]]:
    from nicknames import name_triplets

    found = defaultdict(list)
    for name, relationship, pet in name_triplets():
        if relationship == "has_nickname":
            found[pet].append(name)
    return dict(found)


def long_forms(pet_name: str) -> list[str]:
    """Return the names that this one may be short for."""
    return _long_forms().get(pet_name, [])
