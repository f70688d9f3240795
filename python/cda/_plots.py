"""Matplotlib figures of a model."""

import itertools
import json
import math
from typing import TYPE_CHECKING

import numpy as np

from cda import _core
from cda._data import Floats
from cda._loading import Model, autoencoder_in

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_COLUMNS = 30


def plot_filters(autoencoder: Model, count: int = 64) -> "Figure":
    """Draw up to `count` filters of each block of the first layer, each scaled by its own largest weight.

    A model of images gets sheets of pictures. Any other gets heat maps, with a row for each unit,
    of the columns that carry the most weight for a standard deviation.
    """
    import matplotlib.pyplot as plt

    if count < 1:
        raise _core.InputError(f"count is {count}. Give 1 or more.")
    fitted = autoencoder_in(autoencoder)
    model, filters = fitted._fitted_model(), fitted.components_
    config = json.loads(model.configs_json()[0])
    names: list[str] = []
    if model.image is None:
        filters, names = _heaviest_columns(filters, model)
    blocks = np.split(filters, np.cumsum(config["units"])[:-1])
    figure, panels = plt.subplots(
        ncols=len(blocks), figsize=(4.5 * len(blocks), 4.8), squeeze=False, layout="constrained"
    )
    # Scheduled noise has one block, which ends at the last level.
    for axes, block, level in zip(panels[0], blocks, config["noise"][-len(blocks) :], strict=True):
        shown = block[:count]
        shown = shown / np.abs(shown).max(axis=1, keepdims=True).clip(np.finfo(np.float32).tiny)
        if model.image is None:
            _draw_heat_map(axes, shown, names)
        else:
            axes.imshow(_sheet(shown, model.image), cmap="gray", vmin=0, vmax=1, interpolation="nearest")
            axes.set_axis_off()
        axes.set_title(f"noise {level:g}: {len(shown)} of {len(block)} units")
    return figure


def plot_history(autoencoder: Model) -> "Figure":
    """Draw each layer's loss against its epochs, stage by stage, above any validation error."""
    import matplotlib.pyplot as plt

    histories = autoencoder_in(autoencoder)._fitted_model().histories()
    rows: list[tuple[str, ...]] = [("loss", "validation_loss")]
    if any(epoch.validation_error is not None for epoch in itertools.chain(*histories)):
        rows.append(("validation_error",))
    figure, panels = plt.subplots(
        len(rows),
        len(histories),
        figsize=(5.5 * len(histories), 3.5 * len(rows)),
        squeeze=False,
        layout="constrained",
    )
    for names, row in zip(rows, panels, strict=True):
        for layer, (axes, history) in enumerate(zip(row, histories, strict=True), 1):
            _draw_curves(axes, history, names)
            axes.set(
                xlabel="epoch",
                ylabel=names[0].replace("_", " "),
                title=f"layer {layer}" * (len(histories) > 1),
            )
    return figure


def _sheet(filters: Floats, image: _core.ImageShape) -> Floats:
    """Tile filters within ±1 as pictures within 0 and 1. Channels that aren't colours stand side by side."""
    tiles = (filters + 1) / 2
    if image.planar:
        tiles = tiles.reshape(-1, image.channels, image.height, image.width).transpose(0, 2, 3, 1)
    tiles = tiles.reshape(-1, image.height, image.width, image.channels)
    if image.channels != 3:
        tiles = tiles.transpose(0, 1, 3, 2).reshape(len(tiles), image.height, -1, 1)
    across = math.ceil(math.sqrt(len(tiles)))
    tiles = np.pad(tiles, [(0, -len(tiles) % across), (0, 1), (0, 1), (0, 0)], constant_values=1)
    sheet: Floats = np.vstack([np.hstack(line) for line in tiles.reshape(-1, across, *tiles.shape[1:])])
    return sheet


def _heaviest_columns(filters: Floats, model: _core.Model) -> tuple[Floats, list[str]]:
    if (spreads := _core.column_spreads(model)).size > 0:
        filters = filters * spreads
    kept = np.sort(np.argsort(-np.abs(filters).sum(axis=0))[:MOST_COLUMNS])
    names = model.column_names
    return filters[:, kept], [names[j] if names else str(j + 1) for j in kept]


def _draw_heat_map(axes: "Axes", filters: Floats, names: list[str]) -> None:
    axes.imshow(filters, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto", interpolation="nearest")
    axes.set(xlabel="column: red is positive, blue negative", ylabel="unit")
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize="small", parse_math=False)


def _draw_curves(axes: "Axes", history: list[_core.Epoch], names: tuple[str, ...]) -> None:
    for stage, group in itertools.groupby(enumerate(history, 1), lambda numbered: numbered[1].stage):
        epochs = list(group)
        for name, style in zip(names, (".-", ".--"), strict=False):
            if points := [(x, y) for x, epoch in epochs if (y := getattr(epoch, name)) is not None]:
                label = f"stage {stage}" + ", validation" * (name == "validation_loss")
                axes.plot(*zip(*points, strict=True), style, color=f"C{stage - 1}", label=label)
    if axes.lines:
        axes.legend()
