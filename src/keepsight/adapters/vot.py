"""A TraX server for the VOT toolkit, which starts it as `python -m keepsight.adapters.vot [NAME]`."""

import argparse

import keepsight
from keepsight.extras import require
from keepsight.io.frames import read_image
from keepsight.result import Result

_ABSENT = (0.0, 0.0, 0.0, 0.0)


def serve(name: str = "default", *, report_absence: bool = False) -> None:
    """Answer the toolkit until it quits. It turns polygons and masks into rectangles before we see them."""
    trax = require("trax", "vot")
    with trax.Server([trax.Region.RECTANGLE], [trax.Image.PATH], tracker_name=f"keepsight-{name}") as server:
        tracker = keepsight.create(name)
        while (request := server.wait()).type != trax.TraxStatus.QUIT:
            frame = read_image(request.image[trax.ImageChannel.COLOR].path())
            if request.type == trax.TraxStatus.INITIALIZE:
                region, _ = request.objects[0]
                tracker.init(frame, region.bounds())
                result = Result(True, region.bounds(), 1.0)
            else:
                result = tracker.update(frame)
            box = _ABSENT if report_absence and not result.ok else result.box
            server.status([(trax.Rectangle.create(*box), {"confidence": result.confidence})])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m keepsight.adapters.vot", description=__doc__)
    parser.add_argument("name", nargs="?", default="default", help="a preset or a survey tracker")
    parser.add_argument("--report-absence", action="store_true", help="send an empty box while the target is lost")
    args = parser.parse_args()
    serve(args.name, report_absence=args.report_absence)


if __name__ == "__main__":
    main()
