"""The chapters of the International Classification of Diseases, under short titles."""

import re
from bisect import bisect_right
from collections.abc import Collection
from typing import Literal

Version = Literal["9", "10"]

_CHAPTERS = {
    "9": (
        ("001", "139", "Infectious"),
        ("140", "239", "Neoplasms"),
        ("240", "279", "Endocrine, metabolic, immune"),
        ("280", "289", "Blood"),
        ("290", "319", "Mental"),
        ("320", "389", "Nervous system, senses"),
        ("390", "459", "Circulatory"),
        ("460", "519", "Respiratory"),
        ("520", "579", "Digestive"),
        ("580", "629", "Genitourinary"),
        ("630", "679", "Pregnancy, childbirth"),
        ("680", "709", "Skin"),
        ("710", "739", "Musculoskeletal"),
        ("740", "759", "Congenital"),
        ("760", "779", "Perinatal"),
        ("780", "799", "Symptoms, signs"),
        ("800", "999", "Injury, poisoning"),
        ("E000", "E999", "External causes"),
        ("V01", "V91", "Health status, services"),
    ),
    # Where the WHO's edition and ICD-10-CM end a chapter differently, the range covers both.
    "10": (
        ("A00", "B99", "Infectious"),
        ("C00", "D49", "Neoplasms"),
        ("D50", "D89", "Blood, immune"),
        ("E00", "E90", "Endocrine, metabolic"),
        ("F00", "F99", "Mental"),
        ("G00", "G99", "Nervous system"),
        ("H00", "H59", "Eye"),
        ("H60", "H95", "Ear"),
        ("I00", "I99", "Circulatory"),
        ("J00", "J99", "Respiratory"),
        ("K00", "K95", "Digestive"),
        ("L00", "L99", "Skin"),
        ("M00", "M99", "Musculoskeletal"),
        ("N00", "N99", "Genitourinary"),
        ("O00", "O9A", "Pregnancy, childbirth"),
        ("P00", "P96", "Perinatal"),
        ("Q00", "Q99", "Congenital"),
        ("R00", "R99", "Symptoms, signs"),
        ("S00", "T98", "Injury, poisoning"),
        ("U00", "U99", "Special purposes"),
        ("V00", "Y99", "External causes"),
        ("Z00", "Z99", "Health status, services"),
    ),
}
"""The first and last category of each, in the order in which they sort as text."""

_CATEGORY = {
    "9": re.compile(r"(\d{3}|E\d{3}|V\d\d|\d\d?(?!\d))\.?\d{0,2}(?:\s.*)?"),  # Spreadsheets turn 038.9 into 38.9.
    "10": re.compile(r"([A-Z]\d[\dAB])\.?[\dA-Z]{0,4}[-+*†!]?(?:\s.*)?"),
}
"""A code may have its point or not, and may be followed by its description."""


def titles(version: Version) -> list[str]:
    return [f"{title} ({first}-{last})" for first, last, title in _CHAPTERS[version]]


def chapter(code: str, version: Version) -> str | None:
    """Such as "Circulatory (I00-I99)" for I50.9. None if it is no code of this version."""
    found = _CATEGORY[version].fullmatch(code.strip().upper())
    if found is None:
        return None
    category = found[1].zfill(3)
    at = bisect_right(_CHAPTERS[version], category, key=lambda entry: entry[0]) - 1
    return titles(version)[at] if at >= 0 and category <= _CHAPTERS[version][at][1] else None


def codes_among(labels: Collection[str], version: Version) -> set[str]:
    return {label for label in labels if chapter(label, version)}


def likely_version(labels: Collection[str]) -> Version:
    """The one that fits more of the labels."""
    return "9" if len(codes_among(labels, "9")) > len(codes_among(labels, "10")) else "10"
