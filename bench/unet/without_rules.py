"""Makes weights from `train ppo` play by the parameters of `unet`, and not by their own rules.

python bench/unet/without_rules.py run/weights.safetensors unet.safetensors
"""

import sys
from pathlib import Path

from saltern.train._files import Weights


def main(source: str, target: str) -> None:
    weights = Weights.read(f"unet@{source}", "unet")
    # The parameters are on the scale of the logits before training divided them.
    temperature = weights.training["settings"]["temperature"]
    arrays = {
        name: array * temperature if name.startswith("actions.") else array
        for name, array in weights.arrays.items()
    }
    with Path(target).open("xb") as file:
        file.write(weights._replace(arrays=arrays, rules=None).to_bytes())


if __name__ == "__main__":
    main(*sys.argv[1:])
