"""PyTorch on a small U-Net, on one thread, in the faster of its two memory formats.

Each argument is TASK_BATCH_ROWS_COLUMNS.
"""

import sys

import torch
from nn_peer import step_seconds
from timing import best_seconds, report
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


def seconds(name: str, layout: torch.memory_format) -> float:
    task, *sizes = name.split("_")
    batch, rows, columns = map(int, sizes)
    x, y = (torch.randn(batch, channels, rows, columns).contiguous(memory_format=layout) for channels in (27, 3))
    model = unet().to(memory_format=layout)
    if task == "step":
        return step_seconds(model, nn.MSELoss(), x, y, 15)
    with torch.inference_mode():
        return best_seconds(lambda: model(x), 5)


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    for name in sys.argv[1:]:
        report(name, min(seconds(name, layout) for layout in (torch.contiguous_format, torch.channels_last)))
