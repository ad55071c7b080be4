# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs in GIMP's Python, and does what a gimp_session.Session asks."""

import ctypes
import pickle
import socket
import sys
import time
from pathlib import Path

import gi
import numpy as np

gi.require_versions({"Gimp": "3.0", "Gegl": "0.4"})
from gi.repository import Gegl, Gimp, Gio, GObject  # noqa: E402

NOISE = "flashgrain:camera-noise"
MODELS = {1: "Y'", 2: "Y'A", 3: "R'G'B'", 4: "R'G'B'A"}
LAYER_TYPES = {1: "GRAY_IMAGE", 2: "GRAYA_IMAGE", 3: "RGB_IMAGE", 4: "RGBA_IMAGE"}
SAMPLE_TYPES = {"uint8": "u8", "uint16": "u16", "float32": "float"}


def serve(address):
    Gegl.init(None)
    objects = []

    def handle_of(value):
        if not isinstance(value, GObject.Object):
            return None
        if value not in objects:
            objects.append(value)
        return objects.index(value)

    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        stream = connection.makefile("rwb")
        while stream.peek(1):
            unpickler = pickle.Unpickler(stream)
            unpickler.persistent_load = objects.__getitem__
            function, arguments, keywords = unpickler.load()
            try:
                reply = globals()[function](*arguments, **keywords), None
            except Exception as error:
                reply = None, f"{type(error).__name__}: {error}"
            pickler = pickle.Pickler(stream)
            pickler.persistent_id = handle_of
            pickler.dump(reply)
            stream.flush()


def call_method(target, method, *arguments):
    return getattr(target, method)(*arguments)


def timed(function, /, *arguments, **keywords):
    start = time.perf_counter()
    globals()[function](*arguments, **keywords)
    return time.perf_counter() - start


# ---- Images ----


def babl_format(channels, dtype):
    return f"{MODELS[channels]} {SAMPLE_TYPES[np.dtype(dtype).name]}"


def add_layer(image, pixels, name="layer", offset=(0, 0)):
    """A new top layer, from sRGB pixels."""
    height, width, channels = pixels.shape
    kind = getattr(Gimp.ImageType, LAYER_TYPES[channels])
    layer = Gimp.Layer.new(image, name, width, height, kind, 100, Gimp.LayerMode.NORMAL)
    image.insert_layer(layer, None, 0)
    layer.set_offsets(*offset)
    buffer = layer.get_buffer()
    buffer.set(buffer.get_extent(), babl_format(channels, pixels.dtype), pixels.tobytes())
    buffer.flush()
    layer.update(0, 0, width, height)
    return layer


def new_image(pixels, name="photo", offset=(0, 0), size=None):
    """The one layer of a new image, which has the depth of the pixels."""
    base = Gimp.ImageBaseType.GRAY if pixels.shape[2] < 3 else Gimp.ImageBaseType.RGB
    precision = getattr(Gimp.Precision, f"{SAMPLE_TYPES[pixels.dtype.name].upper()}_NON_LINEAR")
    image = Gimp.Image.new_with_precision(*(size or pixels.shape[1::-1]), base, precision)
    return add_layer(image, pixels, name, offset)


def add_group(image):
    group = Gimp.GroupLayer.new(image, "group")
    image.insert_layer(group, None, 0)
    return group


def set_mode(layer, mode):
    layer.set_mode(getattr(Gimp.LayerMode, mode))


def add_mask(layer):
    mask = layer.create_mask(Gimp.AddMaskType.WHITE)
    layer.add_mask(mask)
    return mask


def read(layer, dtype=np.uint8, channels=None):
    """The layer's own pixels in sRGB, without its editable filters."""
    channels = channels or (1 if layer.is_gray() else 3) + layer.has_alpha()
    buffer = layer.get_buffer()
    data = buffer.get(buffer.get_extent(), 1, babl_format(channels, dtype), Gegl.AbyssPolicy.NONE)
    return np.frombuffer(data, dtype).reshape(layer.get_height(), layer.get_width(), channels)


def read_visible(image, dtype=np.uint8):
    return read(Gimp.Layer.new_from_visible(image, image, "visible"), dtype, 3)


def load(path):
    image = Gimp.file_load(Gimp.RunMode.NONINTERACTIVE, Gio.File.new_for_path(str(path)))
    image.policy_rotate(False)
    return image


def save(image, path):
    assert Gimp.file_save(Gimp.RunMode.NONINTERACTIVE, image, Gio.File.new_for_path(str(path)))


def show(image):
    image.clean_all()
    return Gimp.Display.new(image)


def offsets(layer):
    return tuple(layer.get_offsets())[1:]


def count_images():
    return len(Gimp.get_images())


def close_images():
    for image in Gimp.get_images():
        image.delete()


def select(image, x, y, width, height, feather=0):
    image.select_rectangle(Gimp.ChannelOps.REPLACE, x, y, width, height)
    if feather:
        Gimp.Selection.feather(image, feather)


def select_none(image):
    Gimp.Selection.none(image)


def read_selection(image):
    buffer = image.get_selection().get_buffer()
    data = buffer.get(buffer.get_extent(), 1, "Y float", Gegl.AbyssPolicy.NONE)
    return np.frombuffer(data, np.float32).reshape(image.get_height(), image.get_width())


def make_linear(image):
    assert image.convert_precision(Gimp.Precision.FLOAT_LINEAR)


def make_indexed(image):
    assert image.convert_indexed(
        Gimp.ConvertDitherType.NONE, Gimp.ConvertPaletteType.GENERATE, 256, False, False, ""
    )


def convert_profile(image, icc):
    profile = Gimp.ColorProfile.new_from_icc_profile(icc)
    assert image.convert_color_profile(
        profile, Gimp.ColorRenderingIntent.RELATIVE_COLORIMETRIC, False
    )


def set_exif(image, tags):
    lines = "".join(f'<tag name="Exif.{tag}">{value}</tag>' for tag, value in tags.items())
    image.set_metadata(Gimp.Metadata.deserialize(f"<metadata>{lines}</metadata>"))


# ---- Filters ----


def new_filter(layer, operation, settings):
    effect = Gimp.DrawableFilter.new(layer, operation, "")
    effect.get_config().set_properties(**settings)
    return effect


def merge_filter(layer, operation=NOISE, **settings):
    layer.merge_filter(new_filter(layer, operation, settings))


def append_filter(layer, operation=NOISE, **settings):
    layer.append_filter(new_filter(layer, operation, settings))


def filter_settings(layer):
    configs = [effect.get_config() for effect in layer.get_filters()]
    return [{p.name: c.get_property(p.name) for p in c.list_properties()} for c in configs]


def filter_ranges(layer):
    """The label, minimum and maximum of each slider of the noise operation."""
    specs = new_filter(layer, NOISE, {}).get_config().list_properties()
    sliders = [spec for spec in specs if spec.value_type == GObject.TYPE_DOUBLE]
    return {spec.name: (spec.nick, spec.minimum, spec.maximum) for spec in sliders}


def filter_problem(**settings):
    """What the operation's dialog would show as its error."""
    graph = Gegl.Node()
    node = graph.create_child(NOISE)
    for name, value in settings.items():
        node.set_property(name.replace("_", "-"), value)
    return node.get_property("problem")


def render_mipmap(layer, level, **settings):
    """The noise operation as GEGL draws it for a view shrunk by 2 ** level."""
    graph = Gegl.Node()
    source, noise = graph.create_child("gegl:buffer-source"), graph.create_child(NOISE)
    source.set_property("buffer", layer.get_buffer().dup())
    for name, value in settings.items():
        noise.set_property(name, value)
    source.link(noise)
    view = np.zeros((layer.get_height() >> level, layer.get_width() >> level, 4), np.float32)
    Gegl.config().set_property("mipmap-rendering", True)
    # gegl_node_blit() has no Python binding. A GObject's hash is its address.
    gegl, region = ctypes.CDLL("libgegl-0.4.so.0"), (ctypes.c_int * 4)(0, 0, *view.shape[1::-1])
    gegl.babl_format.restype = ctypes.c_void_p
    node, encoding = map(ctypes.c_void_p, (hash(noise), gegl.babl_format(b"R'G'B'A float")))
    gegl.gegl_node_blit(node, ctypes.c_double(0.5**level), region, encoding, view.ctypes, 0, 0)
    Gegl.config().set_property("mipmap-rendering", False)
    return view[..., :3]


def operation_key(key):
    return Gegl.Operation.get_key(NOISE, key)


def plug_in_folder(name):
    roots = (Gimp.directory(), Path(sys.argv[0]).parents[2])  # the user's, then GIMP's own
    return next(folder for root in roots if (folder := Path(root, "plug-ins", name)).is_dir())


def menu_label(name):
    return Gimp.get_pdb().lookup_procedure(f"plug-in-flashgrain-{name}").get_menu_label()


def run_procedure(name, layer, mode="NONINTERACTIVE", **arguments):
    """Returns the name of the status, and raises the procedure's error."""
    procedure = Gimp.get_pdb().lookup_procedure(name)
    config = procedure.create_config()
    config.set_properties(run_mode=getattr(Gimp.RunMode, mode), image=layer.get_image())
    config.set_core_object_array("drawables", [layer])
    for key, value in arguments.items():
        is_path = isinstance(value, Path)
        config.set_property(key, Gio.File.new_for_path(str(value)) if is_path else value)
    result = procedure.run(config)
    status = result.index(0)
    if status not in (Gimp.PDBStatusType.SUCCESS, Gimp.PDBStatusType.CANCEL):
        raise RuntimeError(result.index(1))
    return status.value_nick


def run(name, layer, mode="NONINTERACTIVE", **arguments):
    return run_procedure(f"plug-in-flashgrain-{name}", layer, mode, **arguments)
