"""What a dataset keeps of its table."""

import shlex
import zipfile

import numpy as np
import pandas as pd

from dstui import build_run
from dstui.cli.commands.shared import dataset_and_plan
from dstui.cli.parser import command_parser
from dstui.runs.dataset import Dataset
from dstui.settings import BuildSettings
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.read import table_of_frame


def people(n=60):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "account": rng.permutation(n) * 7 + 100,
            "email": [f"person{i}@example.org" for i in range(n)],
            "height": rng.normal(size=n).round(3),
            "town": rng.choice(["Ayr", "Rye"], n),
            "class": rng.choice(["no", "yes"], n),
        }
    )


def test_the_id_is_kept_and_is_no_input():
    dataset = Dataset.of(table_of_frame(people()), BuildSettings(id="account"))
    assert dataset.training.coded.schema.names == ("height", "town")
    assert dataset.identifiers["account"].tolist() == people()["account"].astype(str).tolist()


def test_a_column_to_give_figures_by_is_kept_if_it_is_no_input():
    dataset = Dataset.of(table_of_frame(people()), BuildSettings(by=("town", "email")))
    assert dataset.by_cells.to_dict("list") == people()[["email"]].to_dict("list")


def test_a_saved_run_keeps_no_address_folder_or_stray_cell(tmp_path):
    frame = people().astype({"height": object})
    frame["owner"] = [f"owner{i % 20}@example.org" for i in range(60)]
    frame.loc[4, "height"] = "ask someone@example.org"
    frame.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "costs.toml").write_text("town = 2")
    options = {"group": "owner", "costs": tmp_path / "costs.toml"}
    run = build_run(tmp_path / "t.csv", learners="quick", n_repeats=1, **options)
    assert "on line 6" in str(run.warnings)
    run.save(tmp_path / "t.dstui")
    with zipfile.ZipFile(tmp_path / "t.dstui") as saved:
        whole = b"".join(map(saved.read, saved.namelist()))
    assert b"Ayr" in whole
    assert b"example.org" not in whole
    assert str(tmp_path).encode() not in whole


def test_the_group_and_time_come_back_from_numbers():
    days = pd.date_range("2024-01-01 06:30", periods=60).astype(str)
    frame = people().assign(day=days, owner=np.arange(60) // 2 * 5)
    settings = BuildSettings(group="owner", time="day")
    first = Dataset.of(table_of_frame(frame), settings)
    again = Dataset.of(type_table(first.grid(), first.grid_reading("t")), settings).training
    assert list(first.identifiers) == []
    assert again.times.tolist() == first.training.times.tolist()
    assert again.groups.tolist() == first.training.groups.tolist()


def test_the_plan_of_a_run_spells_out_the_choices_and_gives_the_same_rows(tmp_path):
    frame = people(120).drop(columns="email").assign(status=lambda f: f["class"] + "!")
    pd.concat([frame] * 2).to_csv(tmp_path / "t.csv", index=False)
    run = build_run(tmp_path / "t.csv", learners="quick", n_repeats=1)
    _, _, *words = shlex.split(line := run.plan.command_line())
    assert "--drop status" in line
    assert "--copies once" in line
    dataset, _ = dataset_and_plan(command_parser("build").parse_args(words))
    assert dataset.lines.tolist() == run.dataset.lines.tolist() == list(range(2, 122))
    assert dataset.training.coded.schema == run.dataset.training.coded.schema
    assert dataset.held_out == run.dataset.held_out
