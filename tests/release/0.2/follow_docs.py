"""A user's program, written from the manual of release 0.2. It must keep running."""

import io
import json
from contextlib import redirect_stdout

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from dstui import BiasSelector, DynamicSelectionClassifier, build_run, open_run, read_table
from dstui.cli.main import main


def command(line):
    with redirect_stdout(io.StringIO()) as printed:
        assert main([*line.split(), "--json"]) == 0
    return json.loads(printed.getvalue())


penguins = read_table("penguins")
X, y = penguins.X, penguins.y

pool = [("tree", DecisionTreeClassifier()), ("linear", LogisticRegression())]
model = DynamicSelectionClassifier(pool, n_repeats=1, random_state=0).fit(X, y)
assert model.score(X, y) > 0.95
assert model.broad_regions()["rows"].sum() == model.exact_regions()["rows"].sum() == len(X)
assert model.segments(where="island = Dream").iloc[-1]["rows"] == 124
assert list(model.locate(X)) == ["broad_region", "segments"]
assert list(model.explain(X))[:5] == ["prediction", "confidence", "support", "models", "match"]
assert model.poll(X).shape == model.local_accuracy(X).shape == model.performance_.shape
assert (model.set_params(rule="tree").predict(X) == model.poll(X)[:, 0]).all()
model.set_params(rule="dw", miss_costs={"Chinstrap": 10})
assert (model.predict(X) == model.classes_[(model.predict_proba(X) * [1, 10, 1]).argmax(1)]).all()
GridSearchCV(model, {"tree__max_depth": [2]}, cv=2).fit(X, y)

voting = read_table("voting")
selector = BiasSelector(gamma=0.98).fit(voting.X, voting.y)
assert "physician_fee_freeze" in selector.get_feature_names_out()
build_run(voting, learners="quick", n_repeats=1, subset_learners=1).save("voting.dstui")
assert len(open_run("voting.dstui").classifier.predict(voting.X.head())) == 5

table = X.assign(species=y)
sizes = X.select_dtypes("number").fillna(0)
tree = DecisionTreeClassifier(max_depth=3, random_state=0)
columns = ["tree_Adelie", "tree_Chinstrap", "tree_Gentoo"]
table[columns] = cross_val_predict(tree, sizes, y, method="predict_proba")
table["scales"] = cross_val_predict(tree, sizes[["body_mass_g"]], y)
table.to_csv("scored.csv", index=False)
audit = build_run("scored.csv", predictions=["tree", "scales"])
assert "scales" in audit.classifier.segments().query("kind == 'blind_spot'")["model"].tolist()

dated = X.assign(species=y).sample(frac=1, random_state=0)
dated["seen"] = pd.date_range("2024-01-01", periods=len(dated))
in_time = build_run(dated, target="species", time="seen", learners="quick")
assert len(in_time.classifier.performance_) < len(dated) / 2

quick = "--pool quick --repeats 1 --jobs 1"
assert command("inspect penguins")["target"] == "species"
built = command(f"build penguins {quick} --miss-cost Chinstrap=10 -o penguins.dstui")
assert built["measure"] == "cost-weighted accuracy"
assert command("report penguins.dstui -o penguins.html")["rows"] == 344
scored = command("predict penguins.dstui penguins --model logistic -o answers.csv")["predictions"]
assert pd.read_csv("answers.csv")["prediction"].tolist() == [row["prediction"] for row in scored]
assert command("check penguins.dstui penguins")["ok"]
assert set(command(f"compare penguins {quick} --quick")["methods"]) >= {"dw", "cvm", "best"}
assert command("rank iris --examples 50 --write-knowledge iris.toml")["subsets"]
assert command("rank --knowledge iris.toml --gamma 0.9995")["subsets"]
