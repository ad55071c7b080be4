# SPDX-License-Identifier: GPL-3.0-or-later
"""A whole training step as one CUDA graph. Its kernels are too short to launch one by one."""

import torch
from torch import Tensor, nn

from flashgrain_train.denoise import model, objective
from flashgrain_train.denoise.muon import Optimiser
from flashgrain_train.denoise.products import as_planes
from flashgrain_train.denoise.scene_pool import ScenePool
from flashgrain_train.denoise.unet import Block

# Lifts the gradients into the range of 16-bit floats.
LOSS_SCALE = 1024
STEPS_BEFORE_RECORDING = 2


@torch.compile(dynamic=False, fullgraph=True)
def _loss_of_planes(cast_weight: Tensor, inputs: Tensor, outputs: Tensor, target: Tensor) -> Tensor:
    planes = inputs.float(), model.combine(inputs.float(), outputs.float()), target.float()
    photo, result, wanted = (each.permute(0, 2, 3, 1) for each in planes)
    return objective.loss(photo, result, wanted, cast_weight)


class GpuStep:
    """The U-Net runs in 16 bits, and the rest in 32."""

    def __init__(
        self, network: model.Denoiser, optimiser: Optimiser, pool: ScenePool, scenes: int
    ) -> None:
        self.network, self.optimiser, self.pool, self.scenes = network, optimiser, pool, scenes
        self.pace, self.cast_weight, self.total_loss = (
            torch.zeros((), device=pool.device) for _ in range(3)
        )
        torch.backends.cudnn.benchmark = True
        torch._dynamo.config.recompile_limit = 64
        for block in network.modules():
            if isinstance(block, Block):
                block.compile(dynamic=False, fullgraph=True)
        self.lanes = [torch.cuda.Stream() for _ in optimiser.updates(self.pace)]
        self.graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            for _ in range(STEPS_BEFORE_RECORDING):
                self._step()
        with torch.cuda.graph(self.graph, stream=stream):
            self._step()

    def _step(self) -> None:
        inputs, target = self.pool.draw(self.scenes)
        self.network.zero_grad()
        outputs = self.network.unet(self.network.padded(inputs), self.network.convolve)
        loss = _loss_of_planes(self.cast_weight, *map(as_planes, (inputs, outputs, target)))
        (LOSS_SCALE * loss).backward()
        self.total_loss += loss.detach()
        gradients = [each.grad for each in self.network.parameters() if each.grad is not None]
        nn.utils.clip_grad_norm_(self.network.parameters(), LOSS_SCALE * objective.LONGEST_GRADIENT)
        # After an overflow, clipping leaves only zeros and NaNs.
        for gradient in gradients:
            gradient.nan_to_num_(0)
        main = torch.cuda.current_stream()
        for lane, update in zip(self.lanes, self.optimiser.updates(self.pace), strict=True):
            lane.wait_stream(main)
            with torch.cuda.stream(lane):
                update()
        for lane in self.lanes:
            main.wait_stream(lane)

    def run(self, steps: int, pace: float, cast_weight: float) -> float:
        """Renews the pool meanwhile, and returns the mean loss."""
        self.pace.fill_(pace)
        self.cast_weight.fill_(cast_weight)
        self.total_loss.zero_()
        for _ in range(steps):
            self.graph.replay()
        with torch.cuda.stream(self.lanes[0]):
            fresh = self.pool.take_fresh()
        torch.cuda.synchronize()
        self.pool.add(fresh)
        self.optimiser.sample_gradients()
        return self.total_loss.item() / steps
