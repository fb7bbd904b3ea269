"""What the public data sets assume but do not say in their files."""

_OTB_2013 = """
    Basketball Bolt Boy Car4 CarDark CarScale Coke Couple Crossing David David2 David3 Deer Dog1 Doll Dudek FaceOcc1
    FaceOcc2 Fish FleetFace Football Football1 Freeman1 Freeman3 Freeman4 Girl Ironman Jogging Jumping Lemming Liquor
    Matrix Mhyang MotorRolling MountainBike Shaking Singer1 Singer2 Skating1 Skiing Soccer Subway Suv Sylvester Tiger1
    Tiger2 Trellis Walking Walking2 Woman"""

# Wu, Lim and Yang's attributes, as their toolkit (github.com/jwlim/tracker_benchmark) lists them in data/tb_100.txt.
_OTB_100 = """
    Basketball:IV,OCC,DEF,OPR,BC Biker:SV,OCC,MB,FM,OPR,OV,LR Bird1:DEF,FM,OV Bird2:OCC,DEF,FM,IPR,OPR
    BlurBody:SV,DEF,MB,FM,IPR BlurCar1:MB,FM BlurCar2:SV,MB,FM BlurCar3:MB,FM BlurCar4:MB,FM BlurFace:MB,FM,IPR
    BlurOwl:SV,MB,FM,IPR Board:SV,MB,FM,OPR,OV,BC Bolt:OCC,DEF,IPR,OPR Bolt2:DEF,BC
    Box:IV,SV,OCC,MB,IPR,OPR,OV,BC,LR Boy:SV,MB,FM,IPR,OPR Car1:IV,SV,MB,FM,BC,LR Car2:IV,SV,MB,FM,BC Car24:IV,SV,BC
    Car4:IV,SV CarDark:IV,BC CarScale:SV,OCC,FM,IPR,OPR ClifBar:SV,OCC,MB,FM,IPR,OV,BC Coke:IV,OCC,FM,IPR,OPR,BC
    Couple:SV,DEF,FM,OPR,BC Coupon:OCC,BC Crossing:SV,DEF,FM,OPR,BC Crowds:IV,DEF,BC Dancer:SV,DEF,IPR,OPR
    Dancer2:DEF David:IV,SV,OCC,DEF,MB,IPR,OPR David2:IPR,OPR David3:OCC,DEF,OPR,BC Deer:MB,FM,IPR,BC,LR
    Diving:SV,DEF,IPR Dog:SV,DEF,OPR Dog1:SV,IPR,OPR Doll:IV,SV,OCC,IPR,OPR DragonBaby:SV,OCC,MB,FM,IPR,OPR,OV
    Dudek:SV,OCC,DEF,FM,IPR,OPR,OV,BC FaceOcc1:OCC FaceOcc2:IV,OCC,IPR,OPR Fish:IV FleetFace:SV,DEF,MB,FM,IPR,OPR
    Football:OCC,IPR,OPR,BC Football1:IPR,OPR,BC Freeman1:SV,IPR,OPR Freeman3:SV,IPR,OPR Freeman4:SV,OCC,IPR,OPR
    Girl:SV,OCC,IPR,OPR Girl2:SV,OCC,DEF,MB,OPR Gym:SV,DEF,IPR,OPR Human2:IV,SV,MB,OPR Human3:SV,OCC,DEF,OPR,BC
    Human4:IV,SV,OCC,DEF Human5:SV,OCC,DEF Human6:SV,OCC,DEF,FM,OPR,OV Human7:IV,SV,OCC,DEF,MB,FM Human8:IV,SV,DEF
    Human9:IV,SV,DEF,MB,FM Ironman:IV,SV,OCC,MB,FM,IPR,OPR,OV,BC,LR Jogging:OCC,DEF,OPR
    Jump:SV,OCC,DEF,MB,FM,IPR,OPR Jumping:MB,FM KiteSurf:IV,OCC,IPR,OPR Lemming:IV,SV,OCC,FM,OPR,OV
    Liquor:IV,SV,OCC,MB,FM,OPR,OV,BC Man:IV Matrix:IV,SV,OCC,FM,IPR,OPR,BC Mhyang:IV,DEF,OPR,BC
    MotorRolling:IV,SV,MB,FM,IPR,BC,LR MountainBike:IPR,OPR,BC Panda:SV,OCC,DEF,IPR,OPR,OV,LR
    RedTeam:SV,OCC,IPR,OPR,LR Rubik:SV,OCC,IPR,OPR Shaking:IV,SV,IPR,OPR,BC Singer1:IV,SV,OCC,OPR
    Singer2:IV,DEF,IPR,OPR,BC Skater:SV,DEF,IPR,OPR Skater2:SV,DEF,FM,IPR,OPR Skating1:IV,SV,OCC,DEF,OPR,BC
    Skating2:SV,OCC,DEF,FM,OPR Skiing:IV,SV,DEF,IPR,OPR Soccer:IV,SV,OCC,MB,FM,IPR,OPR,BC Subway:OCC,DEF,BC
    Surfer:SV,FM,IPR,OPR,LR Suv:OCC,IPR,OV Sylvester:IV,IPR,OPR Tiger1:IV,OCC,DEF,MB,FM,IPR,OPR
    Tiger2:IV,OCC,DEF,MB,FM,IPR,OPR,OV Toy:SV,FM,IPR,OPR Trans:IV,SV,OCC,DEF Trellis:IV,SV,IPR,OPR,BC
    Twinnings:SV,OPR Vase:SV,FM,IPR Walking:SV,OCC,DEF Walking2:SV,OCC,LR Woman:IV,SV,OCC,DEF,MB,FM,OPR"""
OTB_ATTRIBUTES = {item.split(":")[0]: tuple(item.split(":")[1].split(",")) for item in _OTB_100.split()}
OTB_EDITION = dict.fromkeys(OTB_ATTRIBUTES, "OTB-100") | dict.fromkeys(_OTB_2013.split(), "OTB-2013")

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
