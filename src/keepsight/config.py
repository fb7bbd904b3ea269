"""Every value that a tracker can be tuned by, and the presets."""

from dataclasses import dataclass
from typing import Any

from keepsight.settings import Settings, one_of, within

_WIDEST_PYRAMID = 8


@dataclass(frozen=True, kw_only=True)
class Config(Settings):
    """The values here are the default preset's. Sizes are in target sizes, √(width · height), unless they say."""

    # Locating
    filter: str = one_of("linear", "kernel")  # background-aware with colour evidence, or the paper's
    grid: int = within(32, 16, 48)  # cells along the search window's side; even
    cell: int = within(4, 2, 4)  # samples along a cell's side
    window: float = within(3.9, 1.8, 6)  # the search window's side
    label_width: float = within(0.12, 0.02, 0.5)  # of the peak that the filter is trained to give
    ridge: float = within(0.13, 1e-6, 100)  # λ
    learning_rate: float = within(0.03, 0, 1)  # η
    eagerness: float = within(0.82, 0, 2)  # frame n is learned at a rate of at least this over n
    kernel_width: float = within(0.5, 0.05, 5)  # δ of the Gaussian kernel
    momentum: float = within(0.88, 0, 1.2)  # the share of its velocity by which the window leads the target
    velocity_rate: float = within(0.68, 0, 1)
    coasting: float = within(0.84, 0, 0.95)  # the share of its velocity that an unseen target keeps each frame
    grip_reach: float = within(0.02, 0, 0.1)  # a still target's grey levels steer it this near the peak; 0 is never

    # The linear filter
    squareness: float = within(0.94, 0, 1)  # 0: the window has the target's shape; 1: it is square
    taper: float = within(1.1, 0, 4)  # the power of the Hann window
    hog_noise: float = within(0.0019, 1e-9, 1)  # gradient energy under this is not amplified
    hog_channels: int = within(7, 1, 17)
    colour_channels: int = within(3, 1, 12)
    colour_gain: float = within(0.35, 0.01, 10)  # of the colour channels against HOG's
    whitening: float = within(0.71, 0, 1.5)  # 1 gives all channels about the same spread
    support: float = within(1.2, 0.5, 2)  # the filter's extent, as a share of the box
    variance_weight: float = within(4.5, 0, 100)  # how far the filter avoids what keeps changing
    admm_penalty: float = within(0.87, 0.01, 100)
    refit_after: float = within(0.14, 0, 1)  # the sum of learning rates that calls for a refit
    memory_rate: float = within(0.16, 0, 1)  # the long-term filter's rate, as a share of the filter's
    anchor: float = within(0.35, 0, 2)  # the weight of the first frame against all later ones together
    own_share: float = within(0.26, 0, 1)  # how far the place that is learned moves towards the filter's own peak
    memory_share: float = within(0.14, 0, 1)  # and towards the long-term filter's
    motion_prior: float = within(0.67, 0, 10)  # how much nearer peaks are preferred

    # Colour evidence, which the linear filter takes as a channel and adds to its response
    colour_weight: float = within(0.48, 0, 5)
    likelihood_gain: float = within(1.7, 0, 20)  # of the likelihood, as one of the filter's channels
    likelihood_floor: float = within(0.84, 0.01, 20)  # a norm of that channel under this is not amplified
    colour_doubt: float = within(3.3, 0.1, 20)  # how much more a colour counts in the surroundings than on the target
    colour_unseen: float = within(2.9e-05, 1e-8, 0.01)  # the share that every colour is given
    colour_core: float = within(0.69, 0.3, 1)  # the share of the box whose colours are the target's
    colour_ring: float = within(0.62, 0.2, 2)  # the width of the surroundings
    colour_rate: float = within(0.034, 0, 1)
    surroundings_rate: float = within(0.12, 0, 1)

    # The occlusion test
    patch_stride: int = within(4, 2, 8)
    patch_flatness: float = within(1.0, 0, 64)  # grey levels of contrast that count as flat; 0 keeps patches raw
    region_side: int = within(1, 1, 14)  # patches along the side of a region that shares a dictionary; 14 is all
    atoms: int = within(8, 1, 64)  # k, for each region
    atom_inertia: float = within(1.0, 0, 1000)  # how many patches an old atom counts as in k-means
    atom_interval: int = within(8, 1, 1000)  # frames between updates of the dictionary
    sparsity: float = within(0.01, 0, 1)  # λ of eq. 4
    residual_limit: float = within(0.45, 0, 1)  # ε₀
    occlusion_limit: float = within(1.0, 0, 1)  # O₀, as a share of the patches: at this, re-detect
    update_limit: float = within(1.0, 0, 1)  # O_update, likewise: under this, the dictionary and SVM learn

    # The verdict: the logarithm of the odds that a sighting is the target. `ok` means that these are above 0.
    base_odds: float = within(2.2, -50, 50)
    peak_odds: float = within(3.0, -20, 20)  # for a high peak
    peak_drop_odds: float = within(2.0, -20, 20)  # for one as high as usual
    recall_odds: float = within(0.58, -20, 20)  # for the long-term filter agreeing
    history_odds: float = within(1.8, -20, 20)  # for its having agreed lately
    contrast_odds: float = within(1.5, -20, 20)  # for the target's colours lying in the box and not round it
    rivalry_odds: float = within(1.5, -20, 20)  # against a second peak
    isolation_odds: float = within(1.1, -20, 20)  # for standing out of its rim as well as usual
    strength_odds: float = within(1.8, -20, 20)  # against more or less contrast with the background than usual
    occlusion_odds: float = within(2.0, -50, 50)  # against more occluded patches than usual
    stranger_cost: float = within(2.0, 0, 20)  # against less colour evidence than usual, unless followed there
    absence_cost: float = within(4.5, 0, 50)  # against a proposal that lacks half or more of the target's colours
    border_cost: float = within(1.5, 0, 20)  # against a box that crosses the frame's edge
    leap_cost: float = within(1.8, 0, 20)  # against each size of distance from the expected place
    first_peak: float = within(0.25, 0, 1)  # the usual peak, to begin with
    usual_rate: float = within(0.053, 0, 1)
    belief_rate: float = within(0.28, 0.05, 1)  # at which `confidence` follows the odds

    # What the odds decide
    found_odds: float = within(0.38, 0, 50)  # over these, a lost target is ok again
    follow_odds: float = within(-4.1, -50, 50)  # over these, the box moves to the sighting
    refollow_odds: float = within(-4.8, -50, 50)  # the same, while lost
    learn_odds: float = within(-1.5, -50, 50)  # over these, the filters learn
    learn_span: float = within(2.4, 0.01, 50)  # and this much higher, at their full rates
    wariness: float = within(0.56, 0, 20)  # raises `learn_odds` with the time lost
    occlusion_gate: float = within(1.5, 0, 20)  # how much unusual occlusion slows learning
    trust_odds: float = within(0.2, -50, 50)  # over these, the dictionary and SVM learn
    search_odds: float = within(-0.34, -50, 50)  # under these, re-detect
    patience: int = within(30, 0, 1_000_000)  # frames for which a hidden target is "occluded", not "lost"

    # Re-detecting
    svm_positions: int = within(64, 36, 144)  # in a window
    svm_cost: float = within(100.0, 0.01, 1e4)  # C
    svm_budget: int = within(60, 24, 200)  # U
    svm_positives: int = within(10, 1, 20)  # U₊
    svm_interval: int = within(8, 1, 1000)  # frames between updates
    search_reach: float = within(3.0, 0.5, 3)  # of the search round the last position
    search_tiles: int = within(3, 0, 64)  # of the whole frame, searched in each frame while lost
    search_colour: float = within(2.0, 0, 100)  # the weight of colour evidence in the SVM's score
    scout_interval: int = within(16, 0, 1000)  # frames between looks for look-alikes nearby; 0 is never
    lookalike_cost: float = within(12.0, 0, 50)  # against a sighting where one was last seen
    relighting: bool = one_of(True, False)  # in doubt, try undoing a sudden change of brightness
    halving: bool = one_of(False, True)  # §2.2: a proposal with under half the occlusion needs no margin
    jump_odds: float = within(1.9, -50, 50)  # that a proposal needs
    jump_margin: float = within(1.4, -50, 50)  # by which it must beat the sighting
    jump_cost: float = within(1.3, 0, 20)  # of its distance
    jump_discount: float = within(0.6, 0, 1)  # the share of that which is waived for a sure match
    jump_ease: float = within(0.11, 0, 10)  # how fast distance stops mattering while lost
    resize_odds: float = within(0.0, -50, 50)  # over these, a proposal of another size is tried at the last size too
    rescale_cost: float = within(0.46, 0, 20)  # of another size

    # Scale
    scale_levels: int = within(11, 5, 63)  # Q
    scale_step: float = within(1.095, 1.001, 1.25)  # τ
    scale_cells: int = within(36, 16, 64)  # of HOG in a level
    scale_context: float = within(1.0, 0.5, 2)  # a level's extent, as a share of the box
    scale_label_width: float = within(0.1, 0.02, 0.2)  # as a share of the levels
    scale_noise: float = within(0.0005, 1e-9, 1)  # as `hog_noise`
    scale_colour: float = within(0.27, 0, 10)  # the weight of colour in a level
    scale_distrust: float = within(2.3, 0, 100)  # of features that keep changing
    scale_rate: float = within(0.055, 0, 1)
    scale_anchor: float = within(0.33, 0, 2)  # as `anchor`
    scale_gain: float = within(1.0, 0, 1.3)  # the share of a measured change of size applied; 0 keeps the first
    scale_interval: int = within(3, 1, 1000)  # frames between measurements
    newton_steps: int = within(5, 0, 20)  # Γ
    halves: bool = one_of(False, True)  # eq. 8: two half-target filters shift the pyramid's taper
    aspect_gain: float = within(0.9, 0, 1.3)  # as `scale_gain`, for shape; 0 keeps the first shape
    aspect_interval: int = within(6, 1, 1000)  # frames between measurements
    aspect_return: float = within(0.023, 0, 0.5)  # the rate at which the shape returns to the first

    # The outline, which fits the reported box to the target. It needs the linear filter.
    outline: bool = one_of(True, False)
    outline_interval: int = within(1, 1, 1000)  # frames between looks at a followed target
    outline_gain: float = within(0.9, 0, 1.3)  # the share of an edge's measured move that is applied
    outline_rate: float = within(0.78, 0, 1)
    rigid_recall: float = within(0.64, 0.05, 2)  # the long-term filter's peak at which the box is left alone
    edge_ceiling: float = within(1.0, 0.1, 5)  # the barrier that counts in full, as a share of the core's
    edge_threshold: float = within(0.68, 0, 1)  # evidence over this draws an edge outwards
    edge_mass: float = within(3.7, 0, 50)  # and this strongly
    edge_stiffness: float = within(1.2, 0, 50)  # the cost of moving an edge by a twentieth of the box
    edge_cut: float = within(4.1, 0, 50)  # of evidence on the edge itself
    edge_match: float = within(5.3, 0, 50)  # of its being unlike the first frame's

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.grid % 2:
            raise ValueError(f"grid must be even, not {self.grid}")
        if self.scale_step ** (self.scale_levels // 2) > _WIDEST_PYRAMID:
            raise ValueError(
                f"{self.scale_levels} scale_levels at a scale_step of {self.scale_step} reach past "
                f"{_WIDEST_PYRAMID} times the target's size; lower one of them"
            )


_FAST = Config(
    cell=2,
    colour_channels=2,
    patch_stride=6,
    atom_interval=24,
    svm_positions=49,
    svm_budget=40,
    svm_interval=24,
    search_tiles=1,
    scout_interval=32,
    scale_levels=9,
    scale_cells=16,
    scale_interval=4,
    scale_gain=1.2,
    scale_rate=0.04,
    aspect_interval=8,
    outline_interval=2,
)

_PAPER = Config(
    filter="kernel",
    window=2.5,
    label_width=0.1,
    ridge=1e-4,
    learning_rate=0.025,
    eagerness=0,
    momentum=0,
    coasting=0,
    grip_reach=0,
    patch_stride=2,
    region_side=2,
    atoms=16,
    atom_interval=1,
    residual_limit=0.34,
    occlusion_limit=0.45,
    update_limit=0.53,
    base_odds=2.1,
    peak_odds=1.1,
    peak_drop_odds=4.7,
    occlusion_odds=0.3,
    leap_cost=0,
    belief_rate=1,
    found_odds=0.3,
    follow_odds=-4.2,
    refollow_odds=-4.2,
    learn_odds=-0.59,
    learn_span=2.1,
    wariness=0.092,
    occlusion_gate=0,
    trust_odds=1.0,
    search_odds=0.45,
    svm_positions=144,
    svm_budget=80,
    svm_interval=1,
    search_reach=1.5,
    search_tiles=1,
    scout_interval=0,
    relighting=False,
    halving=True,
    jump_odds=-0.54,
    jump_margin=0.36,
    jump_cost=0.23,
    jump_discount=0,
    first_peak=0.33,
    usual_rate=0.017,
    atom_inertia=2.7,
    jump_ease=0.3,
    resize_odds=50,
    rescale_cost=0.51,
    scale_levels=33,
    scale_step=1.02,
    scale_cells=32,
    scale_context=1,
    scale_label_width=0.0435,
    scale_noise=1e-7,
    scale_colour=0,
    scale_anchor=0,
    scale_distrust=0,
    scale_rate=0.025,
    scale_interval=1,
    halves=True,
    aspect_gain=0,
)

PRESETS = {"default": Config(), "fast": _FAST, "paper": _PAPER}


def resolve(preset_or_config: "str | Config", overrides: dict[str, Any]) -> Config:
    if isinstance(preset_or_config, Config):
        return preset_or_config.replace(**overrides)
    if not isinstance(preset_or_config, str):
        raise TypeError(f"expected a preset's name or a Config, not {preset_or_config!r}")
    if preset_or_config.lower() not in PRESETS:
        raise ValueError(f"there is no preset {preset_or_config!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[preset_or_config.lower()].replace(**overrides)
