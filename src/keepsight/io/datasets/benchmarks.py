"""What the public data sets assume but do not say in their files."""

_OTB_2013 = """
    Basketball Bolt Boy Car4 CarDark CarScale Coke Couple Crossing David David2 David3 Deer Dog1 Doll Dudek FaceOcc1
    FaceOcc2 Fish FleetFace Football Football1 Freeman1 Freeman3 Freeman4 Girl Ironman Jogging Jumping Lemming Liquor
    Matrix Mhyang MotorRolling MountainBike Shaking Singer1 Singer2 Skating1 Skiing Soccer Subway Suv Sylvester Tiger1
    Tiger2 Trellis Walking Walking2 Woman"""
_ADDED_IN_OTB_100 = """
    Biker Bird1 Bird2 BlurBody BlurCar1 BlurCar2 BlurCar3 BlurCar4 BlurFace BlurOwl Board Bolt2 Box Car1 Car2 Car24
    ClifBar Coupon Crowds Dancer Dancer2 Diving Dog DragonBaby Girl2 Gym Human2 Human3 Human4 Human5 Human6 Human7
    Human8 Human9 Jump KiteSurf Man Panda RedTeam Rubik Skater Skater2 Skating2 Surfer Toy Trans Twinnings Vase"""
OTB_EDITION = dict.fromkeys(_OTB_2013.split(), "OTB-2013") | dict.fromkeys(_ADDED_IN_OTB_100.split(), "OTB-100")

OTB_RANGES = {"David": (300, 770), "Diving": (1, 215), "Football1": (1, 74), "Freeman3": (1, 460), "Freeman4": (1, 283)}
"""The first and last annotated image of the sequences that have more images than rows."""

TIGER1_SKIP = 5  # the toolkit starts at frame 6
TIGER1_FRAMES = 349  # a copy this long has been cut already

UAV_ATTRIBUTES = ("SV", "ARC", "LR", "FM", "FOC", "POC", "OV", "BC", "IV", "VC", "CM", "SOB")

# The frames at which UAV123 cuts a video into NAME_1, NAME_2...; each part starts on the last frame of the one before.
_UAV_CUTS = {
    "car1": (751, 1627, 2629),
    "car6": (487, 1807, 2953, 3925, 4861),
    "car8": (1357, 2575),
    "car16": (415, 1993),
    "group1": (1333, 2515, 3925, 4873),
    "group2": (907, 1771, 2683),
    "group3": (1567, 2827, 4369, 5527),
    "person2": (1189, 2623),
    "person4": (1501, 2743),
    "person5": (877, 2101),
    "person7": (1249, 2065),
    "person8": (1075, 1525),
    "person12": (601, 1621),
    "person14": (847, 1813, 2923),
    "person17": (1501, 2347),
    "person19": (1243, 2791, 4357),
    "truck4": (577, 1261),
    "uav1": (1555, 2377),
}
_UAV_RANGES = {
    f"{video}_{part}": span
    for video, cuts in _UAV_CUTS.items()
    for part, span in enumerate(zip((1, *cuts), cuts, strict=False), 1)
} | {"bird1_1": (1, 253), "bird1_2": (775, 1477), "bird1_3": (1573, 2437), "uav1_3": (2473, 3469)}


def uav_range(name: str, every_third_frame: bool) -> tuple[int, int] | None:
    """The first and last image of a part of a longer video."""
    if name not in _UAV_RANGES:
        return None
    first, last = _UAV_RANGES[name]
    return ((first + 2) // 3, (last + 2) // 3) if every_third_frame else (first, last)
