"""The board, with one look in a terminal, a picture and a browser.

Pixels are in `raster`, which is left out here because it imports matplotlib.
"""

from kaligen.report.board.browser import viewer_css, viewer_js
from kaligen.report.board.frames import replay_frames
from kaligen.report.board.position import board_data
from kaligen.report.board.svg import board_svg
from kaligen.report.board.text import board_text

__all__ = ["board_data", "board_svg", "board_text", "replay_frames", "viewer_css", "viewer_js"]
