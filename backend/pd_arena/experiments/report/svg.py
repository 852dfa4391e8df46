"""A matplotlib figure as SVG that can stand inside an HTML page."""

import io
from typing import Any

from markupsafe import Markup
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

_SVG = Markup(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}" role="img" '
    'aria-label="{title}" style="max-width: {most:.0f}px" '
    'font-family="Helvetica, Arial, sans-serif" stroke-linejoin="round">{drawing}</svg>'
)
_ANCHORS = {"left": (0, "start"), "center": (0.5, "middle"), "right": (1, "end")}


def inline_svg(figure: Figure, title: str) -> Markup:
    """Render a figure with `title` as its accessible name. The same figure always gives the same text."""
    figure.set_dpi(72)
    width, height = figure.bbox.size
    written = io.StringIO()
    renderer = _Renderer(width, height, written)
    figure.draw(renderer)
    renderer.writer.flush()
    drawing = Markup(written.getvalue().partition("</defs>")[2])  # after the file's prologue and style sheet
    return _SVG.format(width=width, height=height, most=width * 4 / 3, title=title, drawing=drawing)


class _Renderer(RendererSVG):
    """Keeps text as text, and writes no ids, which would be random and would clash between a page's figures.

    `savefig` offers the first only through settings that all threads share.
    """

    draw_markers = RendererBase.draw_markers
    draw_path_collection = RendererBase.draw_path_collection
    open_group = RendererBase.open_group
    close_group = RendererBase.close_group

    def draw_path(self, gc: Any, *args: Any, **named: Any) -> None:
        gc.set_clip_rectangle(None)
        gc.set_clip_path(None)
        super().draw_path(gc, *args, **named)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        # The reader's font has other widths, so text is placed by the end or middle that it is aligned on.
        share, anchor = _ANCHORS[mtext.get_horizontalalignment() if mtext else "left"]
        attributes = {
            "transform": f"translate({x:.1f} {y:.1f}) rotate({-angle:g})",
            "x": f"{share * self.get_text_width_height_descent(s, prop, False)[0]:.1f}",
            "text-anchor": anchor,
            "font-size": f"{prop.get_size_in_points():g}",
            "fill": to_hex(gc.get_rgb()),
        }
        self.writer.element("text", s, attributes)
