"""PyTorch on the thermography study's network: CPU time on one thread.

    lstm_peer.py step|predict UNITS
"""

import sys

import torch
from nn_peer import best_seconds, step_seconds
from torch import nn


class Classifier(nn.Module):
    def __init__(self, units: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(1, units)
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(units, 2))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(self.lstm(x)[0][-1])


def main(task: str, units: str) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    model = Classifier(int(units))
    if task == "step":
        x, y = torch.randn(360, 51, 1), torch.randint(2, (51,))
        seconds = step_seconds(model, nn.CrossEntropyLoss(), x, y, 5)
    else:
        x = torch.randn(360, 256, 1)
        with torch.inference_mode():
            seconds = best_seconds(lambda: model.eval()(x), 5)
    print(f"lstm {1e3 * seconds:.3f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
