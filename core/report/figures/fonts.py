"""Fonts for labels in any script."""

from functools import cache

from matplotlib.font_manager import fontManager

_OWN_FONT = "DejaVu Sans"
"""matplotlib brings it. It has Latin, Greek, Cyrillic, Hebrew and Arabic letters."""
_WINDOWS = ("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI")
_MACOS = ("Hiragino Sans GB", "Hiragino Sans", "Apple SD Gothic Neo", "Arial Unicode MS")
_LINUX = ("Noto Sans CJK JP", "WenQuanYi Zen Hei", "Droid Sans Fallback", "Noto Sans Devanagari", "Noto Sans Thai")


@cache
def font_families() -> list[str]:
    """Each character takes the first of these that has it. Only installed fonts are named, or matplotlib complains."""
    installed = {font.name for font in fontManager.ttflist}
    return [_OWN_FONT, *(name for name in (*_WINDOWS, *_MACOS, *_LINUX) if name in installed)]
