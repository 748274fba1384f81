"""The face of all text in pictures: Open Sans 1.10, unchanged.

Digitized data copyright © 2010-2011 Google Corporation, under the Apache License 2.0 (LICENSE.txt).
"""

from functools import cache
from pathlib import Path
from typing import Any


@cache
def own_font(bold: bool) -> str:
    return str(Path(__file__).with_name(f"OpenSans-{'Bold' if bold else 'Regular'}.ttf"))


def elided(text: str, font: Any, width: float) -> str:
    """On one line, and cut short if it is wider than so many pixels in a Pillow font."""
    text = " ".join(text.split())[:200]
    while len(text) > 2 and font.getlength(text) > width:
        text = text[:-2] + "…"
    return text
