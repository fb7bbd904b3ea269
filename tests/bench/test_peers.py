import runpy
from pathlib import Path

from tests.evaluation.footage import write_lines, write_sequence


def test_one_run_gives_the_tables_and_the_plot(tmp_path):
    for name in ("Car4", "Biker", "drone"):
        write_sequence(tmp_path / "sequences" / name, 6)
    write_lines(tmp_path / "sequences/INDEX.tsv", ["name\tattributes", "Car4\tIV,SV", "Biker\tSV"])
    published = ["tracker\tsequence\tauc\tp20", "KCF\tCar4\t0.2\t0.4", "KCF\tBiker\t0.4\t0.8", "SCM\tCar4\t0.1\t0.2"]
    write_lines(tmp_path / "peers/published.tsv", published)
    main = runpy.run_path(str(Path(__file__).parents[2] / "bench/peers.py"))["main"]
    assert main(["--shared", str(tmp_path), "--trackers", "paper", "cv-kcf", "--out", str(tmp_path / "out")]) == 0

    text = (tmp_path / "out/tables.md").read_text(encoding="utf-8")
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]
    assert table[2][:4] == ["Tracker", "AUC, OTB (2)", "Precision, OTB (2)", "AUC, other (1)"]
    assert {table[4][0], table[5][0]} == {"keepsight paper", "OpenCV KCF"}
    assert ["Tracker", "Overall (2)", "SV (2)", "IV (1)"] in table
    assert ["KCF", "0.300 / 0.600", "0.300 / 0.600", "0.200 / 0.400"] in table
    assert (text.count("**keepsight paper**"), text.count("| SCM")) == (2, 1)
    assert (tmp_path / "out/accuracy-speed.png").read_bytes().startswith(b"\x89PNG")
