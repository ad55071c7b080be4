# SPDX-License-Identifier: GPL-3.0-or-later
"""The trainer and the C core compute the same things, and a run resumes exactly."""

from functools import partial
from itertools import product

import numpy as np
import pytest
import torch

from flashgrain_train import core
from flashgrain_train.denoise import (
    batches,
    bayer,
    bundle,
    convolution,
    demosaic,
    filters,
    images,
    model,
    muon,
    native,
    optics,
    products,
    scene_pool,
    scenes,
    train,
    unet,
)


def random_networks(path):
    torch.manual_seed(0)
    networks = {role: model.Denoiser(role, convolution.reference) for role in model.SHAPES}
    for role, network in networks.items():
        torch.nn.init.normal_(network.unet.head.weight, std=0.03)
        inputs = model.INPUTS[role]
        network.unet.whiten(torch.randn(500, inputs) * torch.rand(inputs))
    bundle.save(networks["guided"].exported() | networks["alone"].exported(), path)
    return networks


@pytest.mark.parametrize("guided", [True, False])
@pytest.mark.parametrize("kind", ["shipped", "random", "deeper"])
def test_c_agrees_with_pytorch(tmp_path, monkeypatch, guided, kind):
    weights, role = tmp_path / "weights.safetensors", "guided" if guided else "alone"
    if kind == "deeper":
        monkeypatch.setitem(
            model.SHAPES, role, unet.Shape((48, 16, 32, 16), (2, 0, 1, 1), (1, 0, 2))
        )
    network = random_networks(weights)[role]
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


def assert_same_gradients(fast, reference, *shapes):
    torch.manual_seed(0)
    arguments = [torch.randn(each, requires_grad=True) for each in shapes]
    results = [fast(*arguments), reference(*arguments)]
    gradient = torch.randn(results[1].shape)
    found, wanted = ([y, *torch.autograd.grad(y, arguments, gradient)] for y in results)
    for ours, theirs in zip(found, wanted, strict=True):
        assert (ours - theirs).abs().max() < 1e-4 * theirs.abs().max()


@pytest.mark.parametrize("shape", [(1, 4, 4, 16, 16), (7, 8, 12, 48, 32), (2, 32, 20, 32, 64)])
def test_native_convolution_has_pytorchs_gradients(shape):
    *size, inputs, outputs = shape
    shapes = (*size, inputs), (3, 3, inputs, outputs), (outputs,), (*size, outputs)
    assert_same_gradients(convolution.fastest, convolution.reference, *shapes)


def test_native_products_have_pytorchs_gradients():
    assert_same_gradients(products.gate, products.reference_gate, (2, 5, 7, 16), (2, 5, 7, 16))
    assert_same_gradients(products.as_planes, lambda x: x.permute(0, 3, 1, 2), (3, 5, 7, 40))
    assert_same_gradients(
        filters.filter_luma, filters.reference_luma, (2, 4, 7, 19), (2, 12, 7, 19)
    )
    for dilation in model.DILATIONS:
        both = filters.sum_neighbours, filters.reference_neighbours
        shapes = (2, 4, 7, 19), (2, 9, 7, 19)
        assert_same_gradients(*(partial(f, dilation=dilation) for f in both), *shapes)


@pytest.mark.parametrize("method", [demosaic.by_gradient, demosaic.by_ratio])
def test_demosaicing_restores_smooth_colours_and_grey_stripes(method):
    masks = bayer.Camera(np.random.default_rng(0), 32).masks
    wave = 1 + 0.3 * torch.sin(torch.arange(32) * torch.pi / 16)
    colours = torch.tensor([0.6, 0.4, 0.2])[:, None, None] * wave * wave[:, None]
    stripes = (0.2 + 0.5 * (torch.arange(32) % 8 < 3)).expand(3, 32, 32)
    for image in (colours, stripes, stripes.mT):
        assert (method((image * masks).sum(0), masks) - image).abs().max() < 0.01


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch):
    pair = np.random.default_rng(0).integers(256, size=(256, 256, 6), dtype=np.uint8)
    data = images.Images([pair[..., :3]], [pair], [pair], held_out=False)
    monkeypatch.setattr(images, "load", lambda *_, **__: data)
    monkeypatch.setattr("flashgrain_train.denoise.validation.SCENES", 1)
    monkeypatch.setattr(batches, "POOL", 8)
    monkeypatch.setattr(train, "BATCH_PIXELS", 8192)
    monkeypatch.setattr(train, "SAVE_EVERY", 3)
    monkeypatch.setattr(muon, "STEPS_PER_SAMPLE", 2)
    monkeypatch.setattr(muon, "SAMPLES_PER_WHITENING", 1)
    monkeypatch.setattr(muon, "FIRST_WHITENING", 0)
    train.train(tmp_path, "guided", tmp_path / "unbroken", steps=6, seed=1, threads=2)

    def stop_at_the_fifth(step, steps, pace=train.pace):
        if step == 4:
            raise InterruptedError
        return pace(step, steps)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(train, "pace", stop_at_the_fifth)
        train.train(tmp_path, "guided", tmp_path / "resumed", steps=6, seed=1, threads=2)
    halfway = (tmp_path / "resumed/denoise-guided/checkpoint.pt").read_bytes()
    train.train(tmp_path, "guided", tmp_path / "resumed", steps=6, seed=1, threads=2)
    assert (tmp_path / "resumed/denoise-guided/checkpoint.pt").read_bytes() != halfway
    first, second = (
        torch.load(tmp_path / run / "denoise-guided/checkpoint.pt")
        for run in ("unbroken", "resumed")
    )
    torch.testing.assert_close(first["network"], second["network"], rtol=0, atol=0)


@pytest.mark.parametrize("outputs", [8, 64])
def test_whitening_learns_from_faint_inputs_among_loud_ones(monkeypatch, outputs):
    def error_left():
        torch.manual_seed(0)
        layer, wanted = unet.Layer(1, 48, outputs, 0), 0.03 * torch.randn(48, outputs)
        optimiser, loudness = muon.Optimiser(layer), torch.logspace(0, -2, 48)
        for step in range(400):
            x = torch.randn(1, 4, 4, 48) * loudness
            layer.zero_grad()
            (layer(x) - x @ wanted).square().mean().backward()
            optimiser.step(3 * (1 - step / 400))
        return (layer.weight - wanted).square().mean().item()

    whitened = error_left()
    monkeypatch.setattr(muon, "STEPS_PER_SAMPLE", 1000)
    assert whitened < error_left() / 2


def test_the_pool_deals_its_newest_scenes_in_every_turn(monkeypatch):
    def make(rng):
        return scenes.Scene(*(optics.normal(rng, 3, 256, 256) for _ in range(2)), None)

    monkeypatch.setattr(scene_pool, "SLOTS_PER_MAKER", 2)
    train.set_up(0)
    maker = scene_pool.Maker([7], make, 24)
    pool = scene_pool.ScenePool([maker], 3, "cpu")
    while pool.added < 5:
        pool.add(pool.take_fresh())
    maker.process.kill()
    maker.process.join()
    wanted = set()
    for number in range(pool.added - 3, pool.added):
        scene = make(np.random.default_rng([7, number]))
        for quarters, mirror in product(range(4), ([], [1])):
            frames = (x.rot90(quarters, (1, 2)).flip(mirror) for x in (scene.clean, scene.noisy))
            both = torch.cat(batches.packed(scenes.Scene(*frames, None)), 2)
            wanted.add(both.half().numpy().tobytes())
    assert {each.numpy().tobytes() for each in torch.cat(pool.draw(200), 3)} == wanted
    with pytest.raises(ChildProcessError):
        pool.take_fresh()


def test_shipped_weights_can_be_whitened_for_more_training():
    torch.manual_seed(0)
    network, inputs = model.Denoiser("guided"), 0.1 * torch.randn(2, 16, 16, model.INPUTS["guided"])
    network.load_exported(core.CHECKOUT / "models/denoise.safetensors")
    before = network(inputs)
    network.unet.whiten(inputs, keep_function=True)
    assert network.unet.whitening.diag().min() > 2
    torch.testing.assert_close(network(inputs), before, rtol=0, atol=1e-4)
