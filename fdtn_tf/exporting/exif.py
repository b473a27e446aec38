"""`media.orientation` for graphs, which have to read EXIF data without Python."""

import tensorflow as tf

from fdtn_tf.media.orientation import EXIF_ENTRY_BYTES, EXIF_STEPS, EXIF_TAG

_SIZE_FIELD_BYTES = 2
_JPEG_START, _JPEG_APP1, _JPEG_PIXELS = 0xFFD8, 0xFFE1, 0xFFDA
_JPEG_PADDING = 0xFFFF
_JPEG_EXIF_MARK = b"Exif\0\0"
_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_CHUNK_OVERHEAD = 12  # Bytes: its size, its type and its checksum.
# Files have tens of parts before their EXIF data. This bounds the time that a broken one takes.
_MOST_PARTS = 1000


def upright(image: tf.Tensor, file: tf.Tensor) -> tf.Tensor:
    """`image` `[H, W, C]`, decoded from the bytes `file`, as a viewer shows it.

    It follows the EXIF orientation of a JPEG or PNG file. Damaged EXIF data is ignored.
    """
    is_png = _part(file, 0, len(_PNG_START)) == _PNG_START
    value = _orientation(tf.cond(is_png, lambda: _png_exif(file), lambda: _jpeg_exif(file)))
    matches = tf.equal(tf.constant(list(EXIF_STEPS), tf.int64), value)
    steps = tf.reduce_any(matches[:, None] & tf.constant(list(EXIF_STEPS.values())), axis=0)
    turned = tf.cond(steps[0], lambda: tf.transpose(image, [1, 0, 2]), lambda: image)
    reversed_axes = tf.boolean_mask([0, 1], steps[1:])
    return tf.reverse(turned, reversed_axes)


def _jpeg_exif(file: tf.Tensor) -> tf.Tensor:
    """Walks from segment to segment, each a marker of two bytes, a size, and the content."""

    def is_exif(at: tf.Tensor) -> tf.Tensor:
        mark = _part(file, at + 4, len(_JPEG_EXIF_MARK))
        return (_number(file, at, 2) == _JPEG_APP1) & (mark == _JPEG_EXIF_MARK)

    def goes_on(at: tf.Tensor) -> tf.Tensor:
        is_marker = _part(file, at, 1) == b"\xff"
        return is_marker & (_number(file, at, 2) != _JPEG_PIXELS) & ~is_exif(at)

    def following(at: tf.Tensor) -> list[tf.Tensor]:
        is_padding = _number(file, at, 2) == _JPEG_PADDING
        return [tf.where(is_padding, at + 1, at + 2 + _number(file, at + 2, 2))]

    (at,) = tf.while_loop(goes_on, following, [_index(2)], maximum_iterations=_MOST_PARTS)
    content = _part(file, at + 4, _number(file, at + 2, 2) - _SIZE_FIELD_BYTES)
    exif = _part(content, len(_JPEG_EXIF_MARK), tf.strings.length(content))
    return tf.where((_number(file, 0, 2) == _JPEG_START) & is_exif(at), exif, b"")


def _png_exif(file: tf.Tensor) -> tf.Tensor:
    """Walks from chunk to chunk, each a size, a type of four letters, the content, a checksum."""

    def goes_on(at: tf.Tensor) -> tf.Tensor:
        kind = _part(file, at + 4, 4)
        return (kind != b"eXIf") & (kind != b"")

    def following(at: tf.Tensor) -> list[tf.Tensor]:
        return [at + _PNG_CHUNK_OVERHEAD + _number(file, at, 4)]

    first = _index(len(_PNG_START))
    (at,) = tf.while_loop(goes_on, following, [first], maximum_iterations=_MOST_PARTS)
    return tf.where(goes_on(at), b"", _part(file, at + 8, _number(file, at, 4)))


def _orientation(exif: tf.Tensor) -> tf.Tensor:
    """The value of the tag in the first table of `exif`, or 0."""
    little_endian = _part(exif, 0, 2) == b"II"
    table = _number(exif, 4, 4, little_endian)
    entries = table + 2 + EXIF_ENTRY_BYTES * tf.range(_number(exif, table, 2, little_endian))
    tags = _number(exif, entries, 2, little_endian)
    values = _number(exif, entries + 8, 2, little_endian)
    return tf.concat([tf.boolean_mask(values, tags == EXIF_TAG), [0]], axis=0)[0]


def _number(
    data: tf.Tensor, at: tf.Tensor | int, size: int, little_endian: tf.Tensor | bool = False
) -> tf.Tensor:
    """The unsigned number of `size` bytes at each place `at`. Bytes past the end count as 0."""
    at = _index(at)
    parts = _part(data[None], tf.reshape(at, [-1]), size)
    digits = _index(tf.io.decode_raw(parts, tf.uint8, fixed_length=size))
    weights = [256**place for place in range(size)]
    ordered = tf.where(little_endian, _index(weights), _index(weights[::-1]))
    return tf.reshape(tf.reduce_sum(digits * ordered, axis=-1), tf.shape(at))


def _part(data: tf.Tensor, at: tf.Tensor | int, size: tf.Tensor | int) -> tf.Tensor:
    """Like `data[at : at + size]` in Python, it is shorter or empty past the end."""
    at = tf.minimum(_index(at), _index(tf.strings.length(data)))
    return tf.strings.substr(data, at, tf.zeros_like(at) + tf.maximum(_index(size), 0))


def _index(value: tf.Tensor | int | list[int]) -> tf.Tensor:
    """Sizes in these files have 32 bits and no sign, so sums of them need 64."""
    return tf.cast(value, tf.int64)
