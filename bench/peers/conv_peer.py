"""PyTorch on a small U-Net: CPU time on one thread, in the faster of its two memory formats.

    conv_peer.py step|predict
"""

import sys

import torch
from nn_peer import best_seconds, step_seconds
from torch import nn


class Skip(nn.Sequential):
    def __init__(self, *layers: nn.Module) -> None:
        super().__init__(nn.MaxPool2d(2, ceil_mode=True), *layers, nn.Upsample(scale_factor=2))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.cat([x, super().forward(x)], 1)


def conv(inputs: int, outputs: int, size: int = 3) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, padding=size // 2), nn.ReLU(inplace=True))


def unet() -> nn.Module:
    half = Skip(conv(16, 24), conv(24, 24), Skip(conv(24, 32), conv(32, 32)), conv(56, 24))
    return nn.Sequential(conv(27, 16, 1), conv(16, 16), half, conv(40, 16), nn.Conv2d(16, 3, 1))


def seconds(task: str, layout: torch.memory_format) -> float:
    def noise(*shape: int) -> torch.Tensor:
        return torch.randn(shape).contiguous(memory_format=layout)

    model = unet().to(memory_format=layout)
    if task == "step":
        return step_seconds(model, nn.MSELoss(), noise(8, 27, 48, 48), noise(8, 3, 48, 48), 30)
    x = noise(1, 27, 512, 640)
    with torch.inference_mode():
        return best_seconds(lambda: model(x), 4)


def main(task: str) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    best = min(seconds(task, layout) for layout in (torch.contiguous_format, torch.channels_last))
    print(f"conv {1e3 * best:.3f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
