"""Every value that a tracker can be tuned by, and the presets."""

from dataclasses import dataclass
from typing import Any

from keepsight.settings import Settings, within


@dataclass(frozen=True, kw_only=True)
class Config(Settings):
    # Locating
    grid: int = within(32, 16, 48)
    cell: int = within(4, 2, 6)
    window: float = within(2.5, 1.5, 6)
    label_width: float = within(0.1, 0.02, 0.5)
    kernel_width: float = within(0.5, 0.05, 5)
    ridge: float = within(1e-4, 1e-6, 10)
    learning_rate: float = within(0.025, 0, 1)
    hog_noise: float = within(1e-4 / 1024, 1e-9, 1)

    # Checking occlusion
    patch_stride: int = within(2, 2, 8)
    patch_flatness: float = within(4.0, 0, 64)
    region_side: int = within(2, 1, 14)
    atoms: int = within(16, 1, 64)
    atom_inertia: float = within(4.0, 0, 1000)
    sparsity: float = within(0.01, 0, 1)
    residual_limit: float = within(0.3, 0, 1)
    occlusion_limit: float = within(0.5, 0, 1)
    update_limit: float = within(0.3, 0, 1)

    # Re-detecting
    svm_positions: int = within(144, 36, 196)
    svm_cost: float = within(100.0, 0.01, 1e4)
    svm_budget: int = within(80, 24, 200)
    svm_positives: int = within(10, 1, 20)

    # Scale
    scale_levels: int = within(33, 5, 63)
    scale_step: float = within(1.02, 1.001, 1.25)
    scale_cells: int = within(32, 16, 128)
    scale_context: float = within(1.0, 0.5, 2)
    scale_label_width: float = within(0.0435, 0.02, 0.2)
    scale_rate: float = within(0.025, 0, 1)
    newton_steps: int = within(5, 0, 20)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.grid % 2:
            raise ValueError(f"grid must be even, not {self.grid}")


PRESETS = {"default": Config(), "fast": Config(), "paper": Config()}


def resolve(preset_or_config: "str | Config", overrides: dict[str, Any]) -> Config:
    if isinstance(preset_or_config, Config):
        return preset_or_config.replace(**overrides)
    if not isinstance(preset_or_config, str):
        raise TypeError(f"expected a preset's name or a Config, not {preset_or_config!r}")
    if preset_or_config.lower() not in PRESETS:
        raise ValueError(f"there is no preset {preset_or_config!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[preset_or_config.lower()].replace(**overrides)
