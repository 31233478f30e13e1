"""PyTorch on the thermography study's network, on one thread. Each argument is TASK_UNITS_BATCH."""

import sys

import torch
from nn_peer import step_seconds
from timing import best_seconds, report
from torch import nn


class Classifier(nn.Module):
    def __init__(self, units: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(1, units)
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(units, 2))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(self.lstm(x)[0][-1])


def seconds(task: str, units: str, batch: str) -> float:
    model, x = Classifier(int(units)), torch.randn(360, int(batch), 1)
    if task == "step":
        return step_seconds(model, nn.CrossEntropyLoss(), x, torch.randint(2, (int(batch),)), 5)
    with torch.inference_mode():
        return best_seconds(lambda: model.eval()(x), 5)


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    for name in sys.argv[1:]:
        report(name, seconds(*name.split("_")))
