"""The fonts in which boards and plots are drawn, for a name in any script."""

from functools import cache

FONT = "DejaVu Sans"  # It comes with matplotlib.
_FALLBACK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
    "Droid Sans Fallback",
    "PingFang SC",
    "Hiragino Sans",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
)


def drawable(text: str) -> str:
    """A letter that no font here has is spelled as its code, which says more than an empty box."""
    return "".join(
        letter if any(has_glyph(font, letter) for font in fonts()) else ascii(letter)[1:-1]
        for letter in text
    )


@cache
def fonts() -> tuple[str, ...]:
    from matplotlib.font_manager import get_font_names

    installed = set(get_font_names())
    return (FONT, *(font for font in _FALLBACK_FONTS if font in installed))


@cache
def has_glyph(font: str, letter: str) -> bool:
    from matplotlib.font_manager import FontProperties, findfont, get_font

    return bool(get_font(findfont(FontProperties(family=[font]))).get_char_index(ord(letter)))
