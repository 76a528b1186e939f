"""A user's program, written from the manual of release 0.3. It must keep running."""

import io
import json
import shlex
from contextlib import redirect_stdout

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from dstui import DynamicSelectionClassifier, build_run, open_run, read_table
from dstui.cli.main import main


def command(line, code=0):
    with redirect_stdout(io.StringIO()) as printed:
        assert main([*shlex.split(line), "--json"]) == code
    return json.loads(printed.getvalue())


clinic = read_table("clinic")
table = clinic.X.assign(diagnosis=clinic.y)
table[:600].to_csv("past.csv", index=False)
lab = clinic.X[1000:1200]
lab.to_csv("new.csv", index=False)
past = "past.csv --target diagnosis --pool quick --repeats 1 --jobs 1"

routed = command(f"route {past} --costs clinic.toml --spend 70 -o routed.dstui")
assert routed["advised"] == "route"
assert routed["chosen"]["spend"] <= 70
arrivals = lab[["age", "smoker", "pain"]]
arrivals.to_csv("arrivals.csv", index=False)


def fetch(name, rows):
    return lab.loc[rows.index, ["enzyme", "protein"] if name == "blood test" else [name]]


followed = open_run("routed.dstui").classifier.route(arrivals, fetch)
assert followed["next"].isna().all()
assert followed["error"].isna().all()
assert {"prediction", "confidence", "asked", "spent"} <= set(followed)
command("predict routed.dstui arrivals.csv -o round1.csv")
assert pd.read_csv("round1.csv")["next"].notna().any()
assert command("check routed.dstui new.csv")["spend"]["waiting"] == 0
assert command("predict routed.dstui new.csv --rule dw --top 5")["predictions"][0]["rank"] == 1

command(f"build {past} --miss-cost ill=5 --where 'age > 60' -o past.dstui")
calls = command("predict past.dstui new.csv --top 50 -o calls.csv")["call_list"]
assert (calls["positive"], calls["rows_scored"]) == ("ill", 200)
assert {"rank", "reasons", "reasons_text"} <= set(pd.read_csv("calls.csv"))
lab.assign(scan=lab["scan"] / 100).to_csv("changed.csv", index=False)
assert command("check past.dstui changed.csv", 1)["columns"][0]["name"] == "scan"
command("report past.dstui --by smoker -o past.html")

table["in_use"] = table["scan"].gt(60).map({True: "ill", False: "well"})
numbers = clinic.X.select_dtypes("number")
linear = LogisticRegression(max_iter=1000)
table["challenger_ill"] = cross_val_predict(linear, numbers, clinic.y, method="predict_proba")[:, 0]
table.to_csv("scored.csv", index=False)
models = "--predictions in_use,challenger --baseline in_use --by smoker"
shipped = command(f"build scored.csv --target diagnosis {models}")
assert (shipped["advised"], shipped["against_baseline"][0]["verdict"]) == ("challenger", "better")

prices = {"scan": 300, "xray": 60}
run = build_run(table[:300], target="diagnosis", predictions="in_use", costs=prices, spend="auto")
assert len(run.classifier.route(table[300:320])) == 20
rows = [{"a": i % 2, "b": i % 5} for i in range(40)]
model = DynamicSelectionClassifier("quick", random_state=0).fit(rows, [row["a"] for row in rows])
assert model.predict(rows[:2]).tolist() == [0, 1]
