"""Images as tensors, for `files`. Where Pillow would change the values, the image is refused."""

from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

# The Pillow modes whose bytes are the grey levels or colours themselves.
_DIRECT_MODES = ("L", "LA", "RGB", "RGBA", "I", "I;16", "I;16B", "I;16L", "F")
_ALPHA_FORMATS = ("PNG", "TIFF", "TGA", "WEBP")
# The types of a lone channel, besides uint8 and bool.
_DEEP_TYPES = {"PNG": ["uint16"], "PPM": ["uint16"], "TIFF": ["uint16", "int32", "float32"]}


def image_format(suffix: str) -> str | None:
    """Pillow's name for the format of such a file, if it has one."""
    return Image.registered_extensions().get(suffix)


def read_image(file: Path) -> NDArray[Any]:
    """The pixels as hw or hwc, turned as the EXIF data says."""
    # EPS is a program, which Pillow would hand to Ghostscript whatever the file's suffix.
    Image.init()
    try:
        opened = Image.open(file, formats=[name for name in Image.OPEN if name != "EPS"])
    except UnidentifiedImageError as error:
        raise ValueError("it is truncated, or not an image") from error
    with opened:
        _require_faithful(opened)
        image = ImageOps.exif_transpose(opened)
    if image.mode == "1":
        image = image.convert("L")
    elif image.mode not in _DIRECT_MODES:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    # Pillow widens a 16-bit PGM to 32 bits.
    return np.asarray(image, np.uint16 if (opened.format, image.mode) == ("PPM", "I") else None)


def _require_faithful(image: ImageFile.ImageFile) -> None:
    # A phone's JPEG opens as MPO, whose later frames are previews.
    if getattr(image, "is_animated", False) and image.format != "MPO":
        raise ValueError("it has several frames: save one of them, or all as .npy")
    for tile in image.tile:
        # The decoders of PGM and PPM stretch the file's largest value to the type's.
        stretches = tile.codec_name in ("ppm", "ppm_plain")
        largest = tile.args[-1] if stretches and isinstance(tile.args, tuple) else 255
        if largest not in (255, 65535):
            raise ValueError(f"its values, 0 to {largest}, would be rescaled: save it as .npy")
        deep = largest == 65535 or any(bits in str(tile.args) for bits in (";16B", ";16L", ";16N"))
        if deep and image.mode in ("RGB", "RGBA"):
            raise ValueError("16-bit colour would be read as 8 bits: save it as .npy")


def write_image(file: IO[bytes], array: NDArray[Any], layout: str, format_name: str) -> None:
    size = dict(zip(layout, array.shape, strict=True))
    channels = size.get("c", 1)
    if format_name not in Image.SAVE:
        raise ValueError(f"Pillow does not write {format_name}")
    if "h" not in size or "d" in size or size.get("n", 1) != 1 or channels > 4:
        raise ValueError(f"an image is one plane of 1 to 4 channels, not {layout} {array.shape}")
    types = ["uint8", "bool", *_DEEP_TYPES.get(format_name, [])] if channels == 1 else ["uint8"]
    if array.dtype.name not in types:
        raise ValueError(f"{format_name} cannot hold {channels}-channel {array.dtype}: use .npy")
    if channels in (2, 4) and format_name not in _ALPHA_FORMATS:
        raise ValueError(f"{format_name} would lose the alpha channel: use .png")
    if "c" in size:
        array = np.moveaxis(array, layout.index("c"), -1)
    shape = (size["h"], size["w"], channels) if channels > 1 else (size["h"], size["w"])
    Image.fromarray(array.reshape(shape)).save(file, format_name)
