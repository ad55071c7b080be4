# SPDX-License-Identifier: GPL-3.0-or-later
"""The trainer and the C core compute the same things, and a run resumes exactly."""

import numpy as np
import pytest
import torch

from flashgrain_train import core
from flashgrain_train.denoise import (
    batches,
    convolution,
    images,
    model,
    native,
    scenes,
    train,
    unet,
)


def random_network(path):
    torch.manual_seed(0)
    network = model.Denoiser(convolution.reference)
    torch.nn.init.normal_(network.unet.head.weight, std=0.05)
    network.unet.whiten(torch.randn(500, model.INPUTS) * torch.rand(model.INPUTS))
    network.export(path)
    return network


@pytest.mark.parametrize("guided", [True, False])
@pytest.mark.parametrize("kind", ["shipped", "random", "deeper"])
def test_c_agrees_with_pytorch(tmp_path, monkeypatch, guided, kind):
    weights = tmp_path / "weights.safetensors"
    if kind == "deeper":
        monkeypatch.setattr(unet, "WIDTHS", (48, 16, 32, 16))
        monkeypatch.setattr(unet, "BLOCKS", (2, 0, 1, 1))
    network = random_network(weights)
    if kind == "shipped":
        weights = None
        network.load_exported(core.CHECKOUT / "models/denoise.safetensors")
    flash = torch.nn.functional.avg_pool2d(torch.rand(3, 84, 212), 5, 1)
    photo = 0.8 * flash + 0.1 * torch.randn_like(flash)
    with torch.no_grad():
        wanted = network.denoise(scenes.features(photo, flash if guided else None)[None])[0]
    frames = [frame.permute(1, 2, 0).numpy() for frame in (photo, flash)]
    found, _ = native.denoise(frames[0], frames[1] if guided else None, weights, align=False)
    assert np.abs(found - wanted.permute(1, 2, 0).numpy()).max() < 1e-4
    assert np.abs(found - frames[0]).mean() > 0.02


@pytest.mark.parametrize("shape", [(1, 4, 4, 16, 16), (7, 8, 12, 48, 32), (2, 32, 20, 32, 64)])
def test_native_convolution_has_pytorchs_gradients(shape):
    torch.manual_seed(0)
    *size, inputs, outputs = shape
    shapes = (*size, inputs), (3, 3, inputs, outputs), (outputs,), (*size, outputs)
    arguments = [torch.randn(each, requires_grad=True) for each in shapes]
    gradient = torch.randn(shapes[3])
    results = [convolve(*arguments) for convolve in (convolution.fastest, convolution.reference)]
    found, wanted = ([y, *torch.autograd.grad(y, arguments, gradient)] for y in results)
    for ours, theirs in zip(found, wanted, strict=True):
        assert (ours - theirs).abs().max() < 1e-4 * theirs.abs().max()


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch):
    pair = np.random.default_rng(0).integers(256, size=(256, 256, 6), dtype=np.uint8)
    data = images.Images([pair[..., :3]], [pair], [pair])
    monkeypatch.setattr(images, "load", lambda *_, **__: data)
    monkeypatch.setattr("flashgrain_train.denoise.validation.SCENES", 1)
    monkeypatch.setattr(batches, "POOL", 8)
    monkeypatch.setattr(train, "BATCH_PIXELS", 8192)
    monkeypatch.setattr(train, "SAVE_EVERY", 3)
    train.train(tmp_path, tmp_path / "unbroken", steps=6, seed=1)

    def stop_at_the_fifth(step, steps, pace=train.pace):
        if step == 4:
            raise InterruptedError
        return pace(step, steps)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(train, "pace", stop_at_the_fifth)
        train.train(tmp_path, tmp_path / "resumed", steps=6, seed=1)
    halfway = (tmp_path / "resumed/checkpoint.pt").read_bytes()
    train.train(tmp_path, tmp_path / "resumed", steps=6, seed=1)
    assert (tmp_path / "resumed/checkpoint.pt").read_bytes() != halfway
    first, second = (
        torch.load(tmp_path / run / "checkpoint.pt") for run in ("unbroken", "resumed")
    )
    torch.testing.assert_close(first["network"], second["network"], rtol=0, atol=0)


def test_shipped_weights_can_be_whitened_for_more_training():
    torch.manual_seed(0)
    network, inputs = model.Denoiser(), 0.1 * torch.randn(2, 16, 16, model.INPUTS)
    network.load_exported(core.CHECKOUT / "models/denoise.safetensors")
    before = network(inputs)
    network.unet.whiten(inputs, keep_function=True)
    assert network.unet.whitening.diag().min() > 2
    torch.testing.assert_close(network(inputs), before, rtol=0, atol=1e-4)
