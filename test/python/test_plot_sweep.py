"""What `./dev plot` makes of the benchmark's table."""

import pytest

from tools.plot_sweep import draw, read_sweep, summarise

HEADER = "routine,precision,shape,tephra_ms,vendor_ms,magma_ms,floor_ms,speedup,forced\n"


def sweep_of(folder, *rows, header=HEADER):
    path = folder / "sweep.csv"
    path.write_text(header + "".join(f"getrf_batched,d,{row}\n" for row in rows))
    return read_sweep(path)


def test_a_cliff_is_per_matrix_and_between_neighbouring_orders(tmp_path):
    rows = [
        "16x100,1,9,,1",
        "17x100,2,9,,1",
        "18x50 ld=19,1.5,9,,1",
        "19x50,2,9,,1",
        "30x50,6,9,,1",
    ]
    summary = summarise(sweep_of(tmp_path, *rows)["d"])
    assert summary == "least speed-up 1.50 at order 30; cliffs 50% into order 18"


def test_rectangles_and_forced_rows_are_left_out(tmp_path):
    rows = ["21x1,1.1,9,,1", "20x1,1,9,,1", "21x1,5,9,,1,,variant=blocked", "22x5x1,5,,,1"]
    assert summarise(sweep_of(tmp_path, *rows)["d"]).endswith("largest jump 10% into order 21")


def test_a_table_saved_by_a_spreadsheet_reads_the_same(tmp_path):
    clean = sweep_of(tmp_path, "8x1,1,2,,0.5")
    path = tmp_path / "sweep.csv"
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_sweep(path) == clean


def test_bad_tables_are_explained(tmp_path):
    with pytest.raises(ValueError, match=r"sweep.csv:3: .*WRONG"):
        sweep_of(tmp_path, "8x1,1,1,,1", "9x1,WRONG,1,,1")
    with pytest.raises(ValueError, match="nan is no time"):
        sweep_of(tmp_path, "8x1,nan,1,,1")
    with pytest.raises(ValueError, match="no square getrf_batched rows"):
        sweep_of(tmp_path)
    with pytest.raises(ValueError, match="no column 'shape'"):
        sweep_of(tmp_path, "1", header="a,b,c\n")


def test_the_picture_names_each_curve(tmp_path):
    pytest.importorskip("matplotlib")
    draw(sweep_of(tmp_path, "8x1,1,2,,0.5", "9x1,1,2,,0.5"), tmp_path / "sweep.svg")
    picture = (tmp_path / "sweep.svg").read_text()
    assert all(name in picture for name in ("dgetrf_batched", "Tephra", "cuBLAS", "floor"))
