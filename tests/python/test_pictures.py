"""Folders of pictures, held against Pillow."""

import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

import cda

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 9, 3), dtype=np.uint8)


def save(path, pixels=PIXELS, mode=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).convert(mode).save(path, **options)
    return path


@pytest.mark.parametrize(
    ("name", "mode", "shown_as"),
    [
        ("a.png", "RGB", "RGB"),
        ("a.png", "RGBA", "RGB"),
        ("a.png", "P", "RGB"),
        ("a.png", "L", "L"),
        ("a.png", "LA", "L"),
        ("a.png", "1", "L"),
        ("a.JPG", "RGB", "RGB"),
        ("a.jpeg", "L", "L"),
        ("a.jpg", "CMYK", "RGB"),
    ],
)
def test_every_kind_of_file_gives_its_pixels(tmp_path, name, mode, shown_as):
    path = save(tmp_path / name, mode=mode)
    X, y = cda.load_data(path)
    assert (X.dtype, y) == (np.uint8, None)
    with Image.open(path) as picture:
        assert_allclose(X[0].astype(int), picture.convert(shown_as), atol=0 if name == "a.png" else 3)


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def write_png(path, samples, depth, *, interlaced=False, before=b"", after=b""):
    """Pillow writes neither interlaced files, nor colour of 16 bits, nor grey of 2 or 4."""
    height, width, channels = samples.shape
    adam7 = np.array([[int(n) for n in line] for line in ["16462646", "7" * 8, "56" * 4, "7" * 8] * 2])
    adam7[4, ::4] = 3
    passes = np.tile(adam7, (height, width))[:height, :width] if interlaced else np.ones((height, width))
    lines = b""
    for number in range(1, 8):
        for line, chosen in zip(samples, passes == number, strict=True):
            bits = line[chosen].reshape(-1, 1) >> np.arange(depth)[::-1] & 1
            lines += b"\0" + np.packbits(bits).tobytes() if chosen.any() else b""
    head = struct.pack(">IIBBBBB", width, height, depth, [0, 4, 2, 6][channels - 1], 0, 0, interlaced)
    body = chunk(b"IHDR", head) + before + chunk(b"IDAT", zlib.compress(lines)) + after + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + body)
    return path


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(
    ("depth", "channels"), [(1, 1), (2, 1), (4, 1), *((d, c) for d in (8, 16) for c in (1, 2, 3, 4))]
)
def test_samples_keep_their_depth_without_gamma_and_lie_on_white(tmp_path, depth, channels, interlaced):
    samples = np.random.default_rng(0).integers(2**depth, size=(11, 13, channels))
    linear = chunk(b"gAMA", struct.pack(">I", 100_000))
    X, _ = cda.load_data(write_png(tmp_path / "a.png", samples, depth, interlaced=interlaced, before=linear))
    shares = samples / (2**depth - 1)
    if channels % 2 == 0:
        shares = 1 - (1 - shares[..., :-1]) * shares[..., -1:]
    dtype, white = (np.float32, 65535) if depth == 16 else (np.uint8, 255)
    assert X.dtype == dtype
    assert_array_equal(X[0], np.round(white * shares).squeeze())


def test_a_transparent_colour_is_white(tmp_path):
    samples = np.array([[[7], [300]], [[9], [7]]])
    path = write_png(tmp_path / "a.png", samples, 16, before=chunk(b"tRNS", struct.pack(">H", 7)))
    assert_array_equal(cda.load_data(path)[0][0], [[65535, 300], [9, 65535]])
    path = save(tmp_path / "b.png", PIXELS // 128 * 255, "P", transparency=0)
    with Image.open(path) as picture:
        shown = np.where(np.asarray(picture)[..., None] == 0, 255, picture.convert("RGB"))
    assert_array_equal(cda.load_data(path)[0][0], shown)


def test_mixed_depths_share_one_scale_when_resized_too(tmp_path):
    deep = np.random.default_rng(0).integers(65536, size=(6, 9), dtype=np.uint16)
    save(tmp_path / "a.png", PIXELS[..., 0])
    Image.fromarray(deep).save(tmp_path / "b.png")
    expected = np.stack([257.0 * PIXELS[..., 0], deep])
    assert_array_equal(cda.load_data(tmp_path)[0], expected)
    means = expected.reshape(2, 2, 3, 3, 3).mean(axis=(2, 4))
    assert_array_equal(cda.load_data(tmp_path, resize=(2, 3))[0], means.round())


def exif_of(orientation, endian="<"):
    exif = Image.Exif()
    exif[0x0112], exif.endian = orientation, endian
    return exif.tobytes()


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
@pytest.mark.parametrize("orientation", range(10))
def test_a_picture_is_upright_as_a_viewer_shows_it(tmp_path, name, orientation):
    path = save(tmp_path / name, exif=exif_of(orientation, "<>"[orientation % 2]))
    with Image.open(path) as picture:
        assert_allclose(cda.load_data(path)[0][0].astype(int), ImageOps.exif_transpose(picture), atol=3)


def test_sizes_are_compared_upright_though_exif_follows_the_pixels(tmp_path):
    save(tmp_path / "a.png")
    turned = np.rot90(PIXELS).astype(int)
    write_png(tmp_path / "b.png", turned, 8, after=chunk(b"eXIf", exif_of(6).removeprefix(b"Exif\0\0")))
    assert_array_equal(cda.load_data(tmp_path)[0], [PIXELS, PIXELS])


@pytest.mark.parametrize("kind", ["BMP", "GIF", "WebP"])
@pytest.mark.parametrize("name", ["b.{}", "b.jpg", "b"])
def test_another_format_is_refused_by_name_at_any_depth(tmp_path, kind, name):
    save(tmp_path / "cat/a.png")
    path = save(tmp_path / "cat/young" / name.format(kind.upper()), format=kind)
    for source in (tmp_path, path):
        with pytest.raises(cda.InputError, match=f"young/{path.name}' is a picture in the {kind} format"):
            cda.load_data(source)


@pytest.mark.parametrize("name", ["b.png", "dogs"])
def test_a_dangling_link_is_refused(tmp_path, name):
    save(tmp_path / "a.png")
    (tmp_path / name).symlink_to("nowhere")
    with pytest.raises(cda.InputError, match=f"cannot read .*{name}'"):
        cda.load_data(tmp_path)


def test_unlabelled_is_no_class(tmp_path):
    for name in ["UNLABELED/a.png", "cat/no-extension", "cat/unlabelled/a.png", "unlabelled/x/a.jfif"]:
        save(tmp_path / name, format="PNG")
    assert cda.load_data(tmp_path)[1].tolist() == [None, "cat", None, None]


def test_sub_folders_are_labels_and_hidden_files_are_skipped(tmp_path):
    for value, name in enumerate(["cat/b.PNG", "cat/young/a.png", "dog/a.jpg", "loose.png"]):
        save(tmp_path / name, np.full((2, 2), value, np.uint8), "RGB" if value else "L", format="PNG")
    save(tmp_path / ".thumbnails/a.png")
    (tmp_path / "cat/._b.png").write_text("a resource fork")
    (tmp_path / "dog/Thumbs.db").write_text("good")
    (tmp_path / "dog/loop").symlink_to(tmp_path)
    X, y = cda.load_data(tmp_path)
    assert_array_equal(X, np.broadcast_to(np.arange(4).reshape(4, 1, 1, 1), (4, 2, 2, 3)))
    assert y.tolist() == ["cat", "cat", "dog", None]


def test_unequal_sizes_need_resize_which_averages_areas(tmp_path):
    save(tmp_path / "a.png")
    save(tmp_path / "b.png", PIXELS[:2, :3])
    with pytest.raises(cda.InputError, match=r"a\.png' is 6x9.*b\.png' is 2x3.*--resize HxW"):
        cda.load_data(tmp_path)
    X, _ = cda.load_data(tmp_path, resize=(4, 2))
    for resized, pixels in zip(X, [PIXELS, PIXELS[:2, :3]], strict=True):
        fine = pixels.repeat(4, axis=0).repeat(2, axis=1)
        assert_allclose(resized, fine.reshape(4, len(pixels), 2, -1, 3).mean(axis=(1, 3)), atol=0.501)
    grey, _ = cda.load_data(tmp_path / "a.png", resize=(6, 9, 1))
    assert_allclose(grey[0], PIXELS @ [0.299, 0.587, 0.114], atol=0.501)


@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
@pytest.mark.parametrize("kept", [0, 20, -25])
def test_a_cut_off_file_is_named(tmp_path, name, kept):
    path = save(tmp_path / name)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(cda.InputError, match=f"{name}' is damaged"):
        cda.load_data(tmp_path)


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    path = save(tmp_path / "a.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 50_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(cda.InputError, match="50000x50000 pixels, past the limit"):
        cda.load_data(tmp_path, resize=(8, 8))
