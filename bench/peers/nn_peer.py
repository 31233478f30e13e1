"""PyTorch on the network of the stiffness study: CPU time per Adam step, one thread."""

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
    seconds = step_seconds(mlp, nn.MSELoss(), torch.randn(32, 100), torch.randn(32, 4), 500)
    print(f"mlp_step {1e3 * seconds:.4f} ms")


if __name__ == "__main__":
    main()
