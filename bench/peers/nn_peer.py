"""PyTorch on the network of the stiffness study: an Adam step and a prediction, on one thread."""

import torch
from timing import best_seconds, report
from torch import nn


def step_seconds(model: nn.Module, loss: nn.Module, x: torch.Tensor, y: torch.Tensor, repeats: int) -> float:
    adam = torch.optim.Adam(model.parameters(), 1e-3, fused=True)

    def step() -> None:
        adam.zero_grad()
        loss(model(x), y).backward()
        adam.step()

    return best_seconds(step, repeats)


def main() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    mlp = nn.Sequential(
        nn.Linear(100, 150), nn.ReLU(), nn.Linear(150, 150), nn.ReLU(),
        nn.Linear(150, 150), nn.ReLU(), nn.Dropout(0.3), nn.Linear(150, 4),
    )
    for batch in (1, 32, 1000):
        x = torch.randn(batch, 100)
        report(f"step_{batch}", step_seconds(mlp.train(), nn.MSELoss(), x, torch.randn(batch, 4), 50))
        mlp.eval()
        with torch.inference_mode():
            report(f"predict_{batch}", best_seconds(lambda x=x: mlp(x), 50))


if __name__ == "__main__":
    main()
