"""OpenCV's Params objects, with its fields and defaults, and what each field does here."""

import inspect
import warnings
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from keepsight.config import Config

THRESHOLD = "threshold"
"""In `_acts`, the score below which `update` reports failure. The other names are `keepsight.Config`'s."""


@dataclass(slots=True)
class Params:
    _acts: ClassVar[dict[str, str]] = {}


@dataclass(slots=True)
class TrackerKCF_Params(Params):
    compress_feature: bool = True
    compressed_size: int = 2
    desc_npca: int = 1
    desc_pca: int = 2
    detect_thresh: float = 0.5
    interp_factor: float = 0.075
    lambda_: float = 0.0001
    max_patch_size: int = 6400
    output_sigma_factor: float = 0.0625
    pca_learning_rate: float = 0.15
    resize: bool = True
    sigma: float = 0.2
    split_coeff: bool = True
    wrap_kernel: bool = False

    _acts: ClassVar[dict[str, str]] = {
        "detect_thresh": THRESHOLD,
        "interp_factor": "learning_rate",
        "lambda_": "ridge",
        "output_sigma_factor": "label_width",
    }


@dataclass(slots=True)
class TrackerCSRT_Params(Params):
    admm_iterations: int = 4
    background_ratio: int = 2
    cheb_attenuation: float = 45.0
    filter_lr: float = 0.02
    gsl_sigma: float = 1.0
    histogram_bins: int = 16
    histogram_lr: float = 0.04
    hog_clip: float = 0.2
    hog_orientations: float = 9.0
    kaiser_alpha: float = 3.75
    num_hog_channels_used: int = 18
    number_of_scales: int = 33
    padding: float = 3.0
    psr_threshold: float = 0.035
    scale_lr: float = 0.025
    scale_model_max_area: float = 512.0
    scale_sigma_factor: float = 0.25
    scale_step: float = 1.02
    template_size: float = 200.0
    use_channel_weights: bool = True
    use_color_names: bool = True
    use_gray: bool = True
    use_hog: bool = True
    use_rgb: bool = False
    use_segmentation: bool = True
    weights_lr: float = 0.02
    window_function: str = "hann"

    _acts: ClassVar[dict[str, str]] = {
        "filter_lr": "learning_rate",
        "number_of_scales": "scale_levels",
        "scale_lr": "scale_rate",
        "scale_step": "scale_step",
    }


@dataclass(slots=True)
class TrackerMIL_Params(Params):
    featureSetNumFeatures: int = 250
    samplerInitInRadius: float = 3.0
    samplerInitMaxNegNum: int = 65
    samplerSearchWinSize: float = 25.0
    samplerTrackInRadius: float = 4.0
    samplerTrackMaxNegNum: int = 65
    samplerTrackMaxPosNum: int = 100_000


@dataclass(slots=True)
class _NetworkParams(Params):
    backend: int = 0
    target: int = 0


@dataclass(slots=True)
class TrackerNano_Params(_NetworkParams):
    backbone: str = "backbone.onnx"
    neckhead: str = "neckhead.onnx"


@dataclass(slots=True)
class TrackerDaSiamRPN_Params(_NetworkParams):
    kernel_cls1: str = "dasiamrpn_kernel_cls1.onnx"
    kernel_r1: str = "dasiamrpn_kernel_r1.onnx"
    model: str = "dasiamrpn_model.onnx"


@dataclass(slots=True)
class TrackerVit_Params(_NetworkParams):
    meanvalue: tuple[float, ...] = (0.485, 0.456, 0.406, 0.0)
    net: str = "vitTracker.onnx"
    stdvalue: tuple[float, ...] = (0.229, 0.224, 0.225, 0.0)
    tracking_score_threshold: float = 0.2

    _acts: ClassVar[dict[str, str]] = {"tracking_score_threshold": THRESHOLD}


def apply(given: Any, kind: type[Params], config: Config) -> tuple[Config, float | None]:
    """The config and threshold that `given`, ours or OpenCV's own, asks for. Warns of changes that cannot act.

    Unchanged fields ask for nothing: OpenCV's defaults suit its algorithms, not ours.
    """
    changed, threshold = _changed_fields(given, kind), None
    if idle := [name for name in changed if name not in kind._acts]:
        warn_unused(f"{kind.__name__}'s {', '.join(idle)}")
    for name, value in changed.items():
        if kind._acts.get(name) == THRESHOLD:
            threshold = float(value)
        elif name in kind._acts:
            try:
                config = config.replace(**{kind._acts[name]: value})
            except ValueError as error:  # OpenCV takes it, so the script must still run
                warn_unused(f"{kind.__name__}'s {name}", str(error))
    return config, threshold


def _changed_fields(given: Any, kind: type[Params]) -> dict[str, Any]:
    given_name = f"{type(given).__module__}.{type(given).__name__}"  # OpenCV's is cv2.TrackerKCF.Params
    if not isinstance(given, kind) and given_name.replace(".", "_") != f"cv2_{kind.__name__}":
        raise TypeError(f"expected a {kind.__name__}, not {given_name}")
    values = {field.name: (getattr(given, field.name, field.default), field.default) for field in fields(kind)}
    return {name: value for name, (value, default) in values.items() if not _same(value, default)}


def warn_unused(what: str, reason: str = "keepsight's own tracker is behind this name") -> None:
    """Points at the first caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(f"{what} will be ignored: {reason}", stacklevel=level)


def _same(value: Any, default: Any) -> bool:
    if isinstance(default, str):
        return bool(value == default)
    return np.shape(value) == np.shape(default) and bool(np.allclose(value, default))  # OpenCV keeps float32
