"""Every value that a tracker can be tuned by, and the presets."""

import dataclasses
import difflib
import numbers
from dataclasses import dataclass
from typing import Any


def _within(default: Any, low: float, high: float) -> Any:
    return dataclasses.field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True, kw_only=True)
class Config:
    # Locating
    grid: int = _within(32, 16, 48)
    cell: int = _within(4, 2, 6)
    window: float = _within(2.5, 1.5, 6)
    label_width: float = _within(0.1, 0.02, 0.5)
    kernel_width: float = _within(0.5, 0.05, 5)
    ridge: float = _within(1e-4, 1e-6, 10)
    learning_rate: float = _within(0.025, 0, 1)
    hog_noise: float = _within(1e-4 / 1024, 1e-9, 1)

    # Checking occlusion
    patch_stride: int = _within(2, 2, 8)
    patch_flatness: float = _within(4.0, 0, 64)
    region_side: int = _within(2, 1, 14)
    atoms: int = _within(16, 1, 64)
    atom_inertia: float = _within(4.0, 0, 1000)
    sparsity: float = _within(0.01, 0, 1)
    residual_limit: float = _within(0.3, 0, 1)
    occlusion_limit: float = _within(0.5, 0, 1)
    update_limit: float = _within(0.3, 0, 1)

    # Re-detecting
    svm_positions: int = _within(144, 36, 196)
    svm_cost: float = _within(100.0, 0.01, 1e4)
    svm_budget: int = _within(80, 24, 200)
    svm_positives: int = _within(10, 1, 20)

    # Scale
    scale_levels: int = _within(33, 5, 63)
    scale_step: float = _within(1.02, 1.001, 1.25)
    scale_cells: int = _within(32, 16, 128)
    scale_context: float = _within(1.0, 0.5, 2)
    scale_label_width: float = _within(0.0435, 0.02, 0.2)
    scale_rate: float = _within(0.025, 0, 1)
    newton_steps: int = _within(5, 0, 20)

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _checked(field, getattr(self, field.name)))
        if self.grid % 2:
            raise ValueError(f"grid must be even, not {self.grid}")

    def replace(self, **changes: Any) -> "Config":
        """A copy with some values changed."""
        names = [field.name for field in dataclasses.fields(self)]
        for name in changes.keys() - names:
            hint = "".join(f"; did you mean {close}?" for close in difflib.get_close_matches(name, names, 1))
            raise TypeError(f"{name} is not a config value{hint}")
        return dataclasses.replace(self, **changes)


def _checked(field: "dataclasses.Field[Any]", value: Any) -> Any:
    if "choices" in field.metadata:
        if not isinstance(value, type(field.default)) or value not in field.metadata["choices"]:
            raise ValueError(f"{field.name} must be one of {field.metadata['choices']}, not {value!r}")
        return value
    whole = field.type is int
    if isinstance(value, bool) or not isinstance(value, numbers.Integral if whole else numbers.Real):
        raise TypeError(f"{field.name} must be {'a whole number' if whole else 'a number'}, not {value!r}")
    low, high = field.metadata["range"]
    if not low <= value <= high:
        raise ValueError(f"{field.name} must be from {low} to {high}, not {value}")
    return int(value) if whole else float(value)


PRESETS = {"default": Config(), "fast": Config(), "paper": Config()}


def resolve(preset_or_config: "str | Config", overrides: dict[str, Any]) -> Config:
    if isinstance(preset_or_config, Config):
        return preset_or_config.replace(**overrides)
    if not isinstance(preset_or_config, str):
        raise TypeError(f"expected a preset's name or a Config, not {preset_or_config!r}")
    if preset_or_config.lower() not in PRESETS:
        raise ValueError(f"there is no preset {preset_or_config!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[preset_or_config.lower()].replace(**overrides)
