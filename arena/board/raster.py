"""Pictures as PNG and GIF, drawn with Pillow."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from arena.board.drawing import Disc, Label, Picture, Point, Polygon, Shape

OVERSAMPLING = 3  # Pillow does not smooth edges, so pictures are drawn larger and then shrunk
PNG_WIDTH, GIF_WIDTH = 960, 560
MOVE_MS, END_MS = 500, 3000
_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}


def png(picture: Picture) -> bytes:
    file = BytesIO()
    next(_images([picture], PNG_WIDTH)).save(file, "PNG")
    return file.getvalue()


def gif(pictures: Sequence[Picture]) -> bytes:
    """An animation of pictures of one size, which rests on the last and starts again."""
    # With one palette and no dithering, each frame stores only what has changed.
    palette = _palette(pictures)
    images = _images(pictures, GIF_WIDTH)
    frames = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    durations = [MOVE_MS] * (len(pictures) - 1) + [END_MS]
    file = BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
    return file.getvalue()


def _palette(pictures: Sequence[Picture]) -> Image.Image:
    samples = list(_images(pictures[:: -max(1, len(pictures) // 12)], GIF_WIDTH))
    width, height = samples[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for place, sample in enumerate(samples):
        sheet.paste(sample, (0, place * height))
    return sheet.quantize(127, Image.Quantize.FASTOCTREE)


def _images(pictures: Sequence[Picture], width: int) -> Iterator[Image.Image]:
    """The lowest shapes, which all the pictures share, are drawn only once."""
    first = pictures[0]
    scale = OVERSAMPLING * width / first.width
    height = round(first.height * width / first.width)
    layers = enumerate(zip(*(picture.shapes for picture in pictures), strict=False))
    shared = next((at for at, shapes in layers if len(set(shapes)) > 1), 0)
    base = Image.new("RGB", (OVERSAMPLING * width, OVERSAMPLING * height), "white")
    _Canvas(base, scale).draw(first.shapes[:shared])
    for picture in pictures:
        image = base.copy()
        _Canvas(image, scale).draw(picture.shapes[shared:])
        yield image.reduce(OVERSAMPLING)


class _Canvas:
    def __init__(self, image: Image.Image, scale: float) -> None:
        self.pen = ImageDraw.Draw(image)
        self.origin = image.width / 2, image.height / 2
        self.scale = scale

    def draw(self, shapes: Sequence[Shape]) -> None:
        for shape in shapes:
            match shape:
                case Disc():
                    self._disc(shape)
                case Polygon():
                    self._polygon(shape)
                case Label():
                    self._label(shape)

    def _pixel(self, point: Point) -> Point:
        return self.origin[0] + point[0] * self.scale, self.origin[1] + point[1] * self.scale

    def _disc(self, disc: Disc) -> None:
        radius = (disc.radius + (disc.width / 2 if disc.stroke else 0)) * self.scale
        width = round(disc.width * self.scale)
        self.pen.circle(self._pixel(disc.centre), radius, disc.fill, disc.stroke, width)

    def _polygon(self, polygon: Polygon) -> None:
        points = [self._pixel(point) for point in polygon.points]
        if polygon.fill:
            self.pen.polygon(points, polygon.fill)
        if polygon.stroke:
            width = round(polygon.width * self.scale)
            self.pen.line([*points, points[0]], polygon.stroke, width)
            for point in points:
                self.pen.circle(point, (width - 1) / 2, polygon.stroke)

    def _label(self, label: Label) -> None:
        x, y = label.centre
        file, text = None, label.text
        if not text.isascii():
            from arena.board.fonts import one_font_for

            file, text = one_font_for(text)
        font = _font(file, round(label.size * self.scale * 0.95), label.bold)
        baseline = self._pixel((x, y + 0.35 * label.size))
        self.pen.text(baseline, text, label.fill, font, _ANCHORS[label.anchor])


@cache
def _font(file: str | None, size: int, bold: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """By default the font that comes with matplotlib, found without the cost of importing it."""
    spec = find_spec("matplotlib")
    folder = Path(spec.origin if spec and spec.origin else "").parent / "mpl-data/fonts/ttf"
    usual = folder / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    try:
        return ImageFont.truetype(file or usual, size)
    except OSError:
        return ImageFont.load_default(size)
