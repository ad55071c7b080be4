# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains one small DnCNN on real pairs and on each kind of made noise, and prints its test PSNR."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from ..data import CAMERAS, PATCH, Patches, load
from ..fitting import fit, training_parser
from ..sampler import add_noise

LAYERS = 7
WIDTH = 24
BATCH = 12
IMAGE_SIZE = 256


class DnCNN(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.Conv2d(3, WIDTH, 3, padding=1), nn.ReLU()]
        for _ in range(LAYERS - 2):
            convolution = nn.Conv2d(WIDTH, WIDTH, 3, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(WIDTH), nn.ReLU()]
        self.body = nn.Sequential(*layers, nn.Conv2d(WIDTH, 3, 3, padding=1))

    def forward(self, noisy: Tensor) -> Tensor:
        centred = (noisy / 64 - 1).contiguous(memory_format=torch.channels_last)
        return noisy - 16 * self.body(centred)


def core_noise(image: Patches, seed: int, **settings: str) -> Tensor:
    """In codes, from the C core."""
    clean = (image.clean / 255).permute(1, 2, 0).numpy()
    camera, iso = CAMERAS[int(image.camera)], float(image.iso)
    noisy = add_noise(clean, 1.0, camera=camera, iso=iso, seed=seed, **settings)
    return 255 * torch.from_numpy(noisy - clean).permute(2, 0, 1)


def gaussian_noise(image: Patches, _seed: int) -> Tensor:
    """White, and as strong as this image's real noise."""
    return torch.randn(image.clean.shape) * (image.noisy.float() - image.clean).std()


def with_noise(data: Patches, noise: Callable[[Patches, int], Tensor]) -> Tensor:
    """One noisy version of each clean image, as there is one real one."""
    images = (data[torch.tensor(index)] for index in range(len(data)))
    noisy = (image.clean + noise(image, seed) for seed, image in enumerate(images))
    return torch.stack([image.round().clamp(0, 255).byte() for image in noisy])


def train(clean: Tensor, noisy: Tensor, steps: int, checkpoint: Path) -> DnCNN:
    model = DnCNN()
    crops = [x.unfold(2, PATCH, 1).unfold(3, PATCH, 1) for x in (clean, noisy)]

    def loss() -> Tensor:
        top, left = torch.randint(IMAGE_SIZE - PATCH + 1, (2, BATCH))
        index = torch.randint(len(clean), (BATCH,)), slice(None), top, left
        wanted, given = (x[index].float() for x in crops)
        return nn.functional.l1_loss(model(given), wanted)

    fit(model, loss, steps, 5e-3, checkpoint)
    return model


@torch.no_grad()
def mean_psnr(model: DnCNN, test: Patches) -> float:
    errors = [
        (model(noisy[None].float()).round().clamp(0, 255) - clean).square().mean()
        for clean, noisy in zip(test.clean, test.noisy, strict=True)
    ]
    return float(10 * (255**2 / torch.stack(errors)).log10().mean())


def main() -> None:
    parser = training_parser(__doc__, steps=2000)
    parser.add_argument("data", type=Path, help="the folder that holds train and test")
    parser.add_argument("four_blocks", help="the weights file that thesis.table wrote")
    options = parser.parse_args()
    data, test = (load(options.data / part, IMAGE_SIZE) for part in ("train", "test"))
    sources: dict[str, Callable[[Patches, int], Tensor]] = {
        "Real pairs": lambda image, _seed: image.noisy.float() - image.clean,
        "Flashgrain": core_noise,
        "Four blocks": lambda image, seed: core_noise(image, seed, weights=options.four_blocks),
        "White Gaussian": gaussian_noise,
    }
    print("| Trained on | PSNR |\n|---|---|")
    for index, (name, noise) in enumerate(sources.items()):
        torch.manual_seed(options.seed)
        noisy = with_noise(data, noise)
        # Every run starts from the same weights and sees the same crops.
        torch.manual_seed(options.seed)
        model = train(data.clean, noisy, options.steps, options.runs / f"dncnn-{index}.pt")
        print(f"| {name} | {mean_psnr(model, test):.2f} |", flush=True)


if __name__ == "__main__":
    main()
