# SPDX-License-Identifier: GPL-3.0-or-later
"""The flows in PyTorch: that they invert, that their likelihoods are exact, and that C agrees."""

import numpy as np
import pytest
import torch

from flashgrain_train.core import CHECKOUT
from flashgrain_train.noise.data import CAMERAS
from flashgrain_train.noise.fitting import fit, save_weights
from flashgrain_train.noise.flow import StoredFlow, frequency_response, log_gaussian
from flashgrain_train.noise.sampler import add_noise
from flashgrain_train.noise.thesis.conditions import CELLS, Condition, cell_of
from flashgrain_train.noise.thesis.models import MODELS, PUBLISHED

LOOKS = list(enumerate([100.0, 12800.0, 3200.0, 550.0, 1000.0]))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@pytest.fixture
def flow():
    return StoredFlow(CHECKOUT / "models" / "noise.safetensors")


@pytest.fixture
def doubles():
    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


def look(camera, iso):
    return torch.tensor([camera]), torch.tensor([iso])


def shaken(name):
    """A model whose layers all do something, as they would after training."""
    model = MODELS[name]()
    for parameter in model.parameters():
        parameter += 0.07 * torch.randn_like(parameter)
    return model.eval()


def log_volume(function, point, step=1e-6):
    """Of a numerical Jacobian, by central differences."""
    nudges = step * torch.eye(point.numel()).view(-1, *point.shape[1:])
    columns = (function(point + nudges) - function(point - nudges)) / (2 * step)
    return columns.flatten(1).slogdet()[1]


def core_white(folder, height, width):
    """The C core's white noise, through a flow that does nothing else."""
    tensors = {"0.scale": torch.full((CELLS, 3), 255.0), "0.offset": torch.zeros(CELLS, 3)}
    save_weights(tensors, ["cell_affine"], folder / "white")
    black = np.zeros((height, width, 3), np.float32)
    return torch.from_numpy(add_noise(black, weights=str(folder / "white")))[None]


@pytest.mark.parametrize(("camera", "iso"), LOOKS)
def test_forward_then_inverse_returns_the_input(flow, camera, iso):
    white, clean = torch.randn(1, 12, 16, 3), torch.rand(1, 12, 16, 3) ** 2
    noise = flow(white, clean, *look(camera, iso))
    assert (flow.inverse(noise, clean, *look(camera, iso))[0] - white).abs().max() < 2e-3


@pytest.mark.parametrize(("camera", "iso"), LOOKS)
def test_likelihood_agrees_with_a_numerical_jacobian(doubles, flow, camera, iso):
    white, clean = torch.randn(1, 4, 5, 3), torch.rand(1, 4, 5, 3) ** 2
    given = clean, *look(camera, iso)
    expected = log_gaussian(white).sum() - log_volume(lambda x: flow(x, *given), white)
    assert flow.inverse(flow(white, *given), *given)[1].item() == pytest.approx(
        expected.item(), abs=1e-4
    )


def test_the_filter_is_invertible_at_every_iso(flow):
    camera, stop = torch.cartesian_prod(torch.arange(len(CAMERAS)), torch.arange(8)).T
    cycles = torch.linspace(0, 0.5, 33)
    response = frequency_response(flow.kernel(camera, 100 * 2.0**stop), cycles, cycles)
    assert torch.linalg.eigvalsh(response).min() > 0.02


def test_black_and_white_own_their_tails(flow):
    clean = torch.tensor([0.01, 0.5, 0.97]).expand(1, 1, 256, 3)
    spline, _ = flow.condition(clean, *look(2, 3200.0))
    low, high = spline.code_interval(clean, torch.arange(256.0)[:, None].expand_as(clean))
    masses = (torch.special.ndtr(high) - torch.special.ndtr(low)).view(256, 3)
    assert masses.sum(0).tolist() == pytest.approx([1] * 3, abs=1e-4)
    assert masses[0, 0] > 0.2
    assert masses[255, 2] > 0.1


@pytest.mark.parametrize(("camera", "iso"), LOOKS)
def test_the_core_samples_the_same_noise(flow, tmp_path, camera, iso):
    clean = torch.rand(1, 40, 50, 3)
    expected = flow(core_white(tmp_path, 40, 50), clean, *look(camera, iso))[0].numpy()
    noise = add_noise(clean[0].numpy(), camera=CAMERAS[camera], iso=iso) - clean[0].numpy()
    # PyTorch's filter wraps around the edges, and the core interpolates its network from a table.
    error = (noise - expected)[3:-3, 3:-3]
    assert np.sqrt(np.square(error).mean()) < 0.02 * expected.std()


@pytest.mark.parametrize("name", MODELS)
def test_the_thesis_models_invert_and_have_exact_likelihoods(doubles, name):
    model = shaken(name)
    noise = 15 * torch.randn(1, 3, 3, 4)
    clean, cell = torch.rand(1, 3, 3, 4), torch.tensor([7])
    white, likelihood = model(noise, Condition(clean, cell))
    assert (model.inverse(white, Condition(clean, cell)) - noise).abs().max() < 1e-8
    repeated = Condition(clean.expand(36, -1, -1, -1), cell.expand(36))
    expected = log_gaussian(white).sum() + log_volume(lambda x: model(x, repeated)[0], noise)
    assert likelihood.item() == pytest.approx(expected.item(), abs=1e-4)


def test_the_published_model_has_its_published_size():
    assert sum(parameter.numel() for parameter in MODELS[PUBLISHED]().parameters()) == 6160


def test_the_core_samples_the_published_model(tmp_path):
    model = shaken(PUBLISHED)
    model.save(tmp_path / "published")
    clean = torch.rand(1, 50, 140, 3)
    condition = Condition(clean.permute(0, 3, 1, 2), cell_of(*look(3, 700.0)))
    codes = model.inverse(core_white(tmp_path, 50, 140).permute(0, 3, 1, 2), condition)
    settings = {"camera": CAMERAS[3], "iso": 700, "weights": str(tmp_path / "published")}
    noise = add_noise(clean[0].numpy(), **settings) - clean[0].numpy()
    # PyTorch's networks see the image's border.
    error = (255 * noise - codes[0].permute(1, 2, 0).numpy())[16:-16, 16:-16]
    assert np.abs(error).max() < 0.01
    with pytest.raises(ValueError, match="take only"):
        add_noise(clean[0].numpy(), grain_size=2, **settings)


@pytest.mark.parametrize(
    ("tensors", "layers", "cause"),
    [
        ({"0.matrix": torch.eye(3)}, ["mixing", "wavelet"], "layers"),
        ({"0.matrix": torch.eye(4)}, ["mixing"], "0.matrix"),
        ({"0.matrix": torch.eye(3)}, [], "layers"),
    ],
)
def test_a_damaged_layer_list_is_named(tmp_path, tensors, layers, cause):
    save_weights(tensors, layers, tmp_path / "damaged")
    with pytest.raises(ValueError, match=cause):
        add_noise(np.zeros((4, 4, 3), np.float32), weights=str(tmp_path / "damaged"))


def test_interrupted_training_resumes_to_the_same_weights(tmp_path):
    def train(checkpoint, steps_before_failing):
        torch.manual_seed(1)
        model, steps = torch.nn.Linear(2, 1), iter(range(steps_before_failing))

        def loss():
            next(steps)
            return (model(torch.randn(4, 2)) - 1).square().mean()

        with torch.enable_grad():
            fit(model, loss, 300, 0.01, tmp_path / checkpoint)
        return model.weight

    with pytest.raises(StopIteration):
        train("cut", 270)
    assert torch.equal(train("cut", 50), train("whole", 300))
