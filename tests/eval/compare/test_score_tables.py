import pytest

import parsuite

WIDE = "dataset,base,new\nnews,80.5,82\nmail,70,70.25\nblog,60,59\n"
LONG = "news,base,80.5\nnews,new,82\nmail,base,70\nmail,new,70.25\nblog,new,59\nblog,base,60\n"
FORMS = {
    "semicolons and decimal commas": WIDE.replace(",", ";").replace(".", ","),
    "tabs, a title and empty rows": "Results, 2024\n\n" + WIDE.replace(",", "\t").replace("\n", "\n\t\t\n"),
    "two rows of headings": ",LAS,LAS\n" + WIDE,
    "percent signs": "dataset,base,new\nnews,80.5%,82 %\nmail,70%,70.25%\nblog,60%,59%\n",
    "another order and case": "new,DATASET,BASE\n82,news,80.5\n70.25,mail,70\n59,blog,60\n",
    "systems in rows": "system,news,mail,blog\nbase,80.5,70,60\nnew,82,70.25,59\n",
    "long": "dataset,system,score\n" + LONG,
    "long, with other headings": "Korpus,Verfahren,LAS\n" + LONG,
    "long, with seeds": "seed,dataset,system,las\n" + "".join(f"{s},{row}\n" for s in "12" for row in LONG.split()),
    "long, with named runs": "run_id,dataset,system,las\n"
    + "".join(f"r{s},{row}\n" for s in "12" for row in LONG.split()),
    "merged cells": "dataset,system,score\nnews,base,80.5\n,new,82\nmail,base,70\n,new,70.25\nblog,new,59\n,base,60\n",
    "a metric for each": "dataset,metric,base,new\nnews,f1,80.5,82\nmail,acc,70,70.25\nblog,f1,60,59\n",
    "a saved index": "Unnamed: 0,domain,n_tokens,base,new\n2,news,9,80.5,82\n0,mail,9,70,70.25\n1,blog,9,60,59\n",
    "totals": WIDE + "Grand Total,70.2,70.4\nAvg. LAS,70.2,70.4\n",
    "remarks": "note,dataset,base,new\nok,news,80.5,82\nredo,mail,70,70.25\n,blog,60,59\n",
    "stars and spreads": "dataset,base,new\nnews,80.5 ± 0.2,**82**\nmail,70 (0.1),70.25*\nblog,60,59†\n",
    "differences": "dataset,base,new,Δ\nnews,80.5,82,1.5\nmail,70,70.25,0.25\nblog,60,59,-1\nStd dev,8,9,1\n",
    "an average below": WIDE + "Average,70.2,70.4\n",
    "an average without a name": WIDE + ",70.2,70.4\n",
    "an average in another language": WIDE + "Mittelwert,70.2,70.4\n",
    "other sizes": "domain,#sents,n_train,Test size,base,new\n"
    + "news,9,7,5,80.5,82\nmail,9,7,5,70,70.25\nblog,9,7,5,60,59\n",
    "row numbers and sizes": ",domain,words,base,new\n0,news,9,80.5,82\n1,mail,9,70,70.25\n2,blog,9,60,59\n",
    "markdown": "| d | base | new |\n|---|--:|--:|\n| news | 80.5 | 82 |\n| mail | 70 | 70.25 |\n| blog | 60 | 59 |\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_figures(write, form):
    result = parsuite.compare_scores(write(FORMS[form], "table.csv"), "base")
    assert list(result.systems) == ["new"]
    assert {name: each.gain for name, each in result.systems["new"].domains.items()} == {
        "news": 1.5,
        "mail": 0.25,
        "blog": -1,
    }


def test_numbered_datasets(write):
    for table in ("problem,a,b\n31,1.5,2\n81,3,5\n", "problem,system,score\n31,a,1.5\n31,b,2\n81,a,3\n81,b,5\n"):
        assert list(parsuite.compare_scores(write(table), "a").systems["b"].domains) == ["31", "81"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (WIDE.replace("82", "8x"), ":2: '8x' is not a number"),
        (WIDE.replace("82", "8e300"), ":2: '8e300' is not a number of ordinary size"),
        (WIDE + "news,1,2\n", ":5: 'base' has a second score for 'news'"),
        (WIDE.replace("base", "old"), "Choose --baseline from: old, new"),
        (WIDE.replace("82", "0.82"), "fraction beside a percentage"),
        (WIDE.partition("\n")[2], "Add a header"),
        ("dataset,system,uas,las\nnews,base,1,2\nnews,new,3,4\n", "Choose one with --metric"),
        ("dataset,base\nnews,80\n", "Add a system"),
    ],
)
def test_an_unclear_table_is_refused(write, table, message):
    with pytest.raises(parsuite.InputError, match=message):
        parsuite.compare_scores(write(table), "base")


def test_a_missing_cell_leaves_its_dataset_out(cli, write):
    result = cli("compare", "--scores", write(WIDE.replace("70.25", "")), "--baseline", "base", "--format", "json").json
    assert list(result["systems"]["new"]["domains"]) == ["news", "blog"]
    assert "left out mail" in result["notes"][0]


def test_verdicts_on_scores():
    def outcome(datasets, gain, **options):
        scores = {"a": dict.fromkeys(datasets, 50), "b": dict.fromkeys(datasets, 50 + gain)}
        return parsuite.compare_scores(scores, "a", **options).systems["b"].outcome

    assert [outcome("uvwxyz", gain) for gain in (1, 0, -1)] == ["better", "same", "worse"]
    assert outcome("uvwxyz", 1, lower_is_better=True) == "worse"
    assert outcome("vwxyz", 30) == outcome("z", 30) == "unclear"


def test_tables_of_effects(cli, write):
    expected = parsuite.meta([("a", 0.1, 0.01), ("b", 0.5, 0.04)], tau2="dl", interval="z").to_dict()
    for table in (
        "name,effect,variance\na,0.1,0.01\nb,0.5,0.04\n",
        "Effects\nVariance;Name;EFFECT\n0,01;a;0,1\n\n0,04;b;0,5\n0,1;c;\n",
        "study\tyi\tse\na\t0.1\t0.1\nb\t0.5\t0.2\n",
    ):
        found = cli("meta", write(table), "--tau2", "dl", "--interval", "z", "--format", "json").json
        assert list(found["studies"]) == ["a", "b"]
        assert found["random"]["ci"] == pytest.approx(expected["random"]["ci"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a,1,0\n", ":2: the variance is 0"), ("a,1,1\na,2,1\n", "twice"), ("a,10%,0.01\n", "same unit")],
)
def test_bad_effects_are_refused(write, rows, message):
    with pytest.raises(parsuite.InputError, match=message):
        parsuite.meta(write("name,effect,variance\n" + rows))


def test_a_single_effect():
    result = parsuite.meta([("a", 1.0, 0.25)])
    assert result.random.ci == pytest.approx((0.02, 1.98), abs=1e-3)
    assert result.random.tau2 is result.random.prediction_interval is None


def test_another_metric_is_not_passed_off_as_the_wanted_one(write):
    with pytest.raises(parsuite.InputError, match="It has 'las'"):
        parsuite.compare_scores(write("dataset,system,las\n" + LONG), "base", metric="uas")


def test_a_baseline_may_be_named_like_a_summary(write):
    assert parsuite.compare_scores(write(WIDE.replace("base", "all")), "all").baseline == "all"


@pytest.mark.parametrize(
    ("heading", "names"),
    [("year", (2019, 2020, 2021)), ("Fold", (1, 2, 3)), ("Jahr", (1999, 2004, 2010)), ("k", (0, 1, 2))],
)
def test_numbers_may_name_the_datasets(write, heading, names):
    rows = "".join(f"{name},{70 + at},{72 + at}\n" for at, name in enumerate(names))
    result = parsuite.compare_scores(write(f"{heading},old,new\n{rows}", "scores.csv"), "old")
    assert {name: list(each.domains) for name, each in result.systems.items()} == {"new": list(map(str, names))}


def test_whole_scores_in_the_first_column_are_a_system(write):
    assert list(parsuite.compare_scores(write("a,b,c\n71,70,72\n80,78,81\n", "s.csv"), "b").systems) == ["a", "c"]


def test_the_folds_of_a_dataset_are_its_runs(write):
    table = write("dataset,fold,old,new\nnews,1,70,72\nnews,2,72,76\nmail,1,60,61\nmail,2,60,61\n", "s.csv")
    assert parsuite.compare_scores(table, "old").systems["new"].domains["news"].seeds == (72, 76)


@pytest.mark.parametrize("column", ["old_std", "p", "p-value", "new (SE)", "sd_new", "CI low", "new ±", "t stat"])
def test_a_statistic_is_no_system(write, column):
    table = write(f"dataset,old,new,{column},top-p,low\nse,70,72,0.5,71,70\np,80,81,0.01,79,80\n", "scores.csv")
    result = parsuite.compare_scores(table, "old")
    assert {name: list(each.domains) for name, each in result.systems.items()} == {
        name: ["se", "p"] for name in ("new", "top-p", "low")
    }
    assert column in result.notes[0]


def test_a_statistic_is_no_score_in_a_long_table(write):
    table = write("dataset,system,las,las_sd\nnews,old,70,0.2\nnews,new,72,0.3\n", "scores.csv")
    assert parsuite.compare_scores(table, "old").systems["new"].domains["news"].gain == 2


@pytest.mark.parametrize(
    "table",
    [
        "dataset,system,score\nnews,old,\nnews,new,82\nmail,old,70\nmail,new,71\n",
        "dataset,old,new\nnews,,\nmail,70,71\n",
        "dataset,old,new\nnews,,82\nmail,70,71\n",
    ],
)
def test_a_gap_in_the_first_row_is_like_any_other(write, table):
    assert list(parsuite.compare_scores(write(table, "scores.csv"), "old").systems["new"].domains) == ["mail"]


@pytest.mark.parametrize(
    ("table", "baseline", "systems", "datasets"),
    [
        ("system,en,no,se\nbase,80,60,50\nnew,81,50,53\n", "base", ["new"], ["en", "no", "se"]),
        ("system,year,en,en_std,de,p\nbase,2020,80,1,70,1\nnew,2021,81,2,72,0.4\n", "base", ["new"], ["en", "de"]),
        ("system,year,las\nbase,2020,80\nnew,2020,81\nbase,2021,70\nnew,2021,72\n", "base", ["new"], ["2020", "2021"]),
        ("dataset,base,split,batch\na,80,81,82\n", "base", ["split", "batch"], ["a"]),
        ("dataset,ResNet,SE-ResNet,bert-std\na,80,81,82\n", "ResNet", ["SE-ResNet", "bert-std"], ["a"]),
    ],
)
def test_names_that_only_look_special_are_kept(write, table, baseline, systems, datasets):
    result = parsuite.compare_scores(write(table, "scores.csv"), baseline)
    assert {name: list(each.domains) for name, each in result.systems.items()} == dict.fromkeys(systems, datasets)


def test_precision_is_not_taken_for_a_p_value(write):
    with pytest.raises(parsuite.InputError, match="It has 'P', 'R'"):
        parsuite.compare_scores(write("dataset,system,P,R\na,old,80,70\na,new,81,60\n", "scores.csv"), "old")


@pytest.mark.parametrize("form", ["dataset,system,value\n" + LONG, WIDE], ids=["long", "wide"])
@pytest.mark.parametrize("heading", ["metric", "variable"])
def test_a_column_of_metrics_makes_no_more_datasets(write, form, heading):
    header, *rows = form.split()
    lines = [f"{heading},{header}", *(f"UAS,{row}1" for row in rows), *(f"LAS,{row}" for row in rows)]
    table = write("\n".join(lines), "table.csv")
    domains = parsuite.compare_scores(table, "base", metric="las").systems["new"].domains
    assert {name: each.gain for name, each in domains.items()} == {"news": 1.5, "mail": 0.25, "blog": -1}
    for metric in (None, "upos"):
        with pytest.raises(parsuite.InputError, match="Choose one with --metric"):
            parsuite.compare_scores(table, "base", metric=metric)


def test_a_faulty_score_in_the_first_row_is_named(write):
    with pytest.raises(parsuite.InputError, match=r"table.csv:2: '#DIV/0!' is not a number"):
        parsuite.compare_scores(write("dataset,system,score\n" + LONG.replace("80.5", "#DIV/0!"), "table.csv"), "base")


def test_a_metric_that_the_table_lacks_is_refused(write):
    with pytest.raises(parsuite.InputError, match="Choose one with --metric"):
        parsuite.compare_scores(write("dataset,metric,a,b\nx,las,80,82\ny,las,70,73\n", "t.csv"), "a", metric="uas")


def test_tasks_and_systems_may_have_the_names_of_metrics_and_sums(write):
    result = parsuite.compare_scores(write("task,count,pooled\nUPOS,95,96\nXPOS,94,95.5\n", "t.csv"), "count")
    assert list(result.systems["pooled"].domains) == ["UPOS", "XPOS"]


def test_a_pooled_effect_is_not_pooled_again():
    effects = [("a", 0.1, 0.01), ("b", 0.3, 0.02), ("c", 0.2, 0.01)]
    assert parsuite.meta([*effects, ("RE Model", 0.2, 0.004)]).fixed == parsuite.meta(effects).fixed


def test_a_last_dataset_stays_where_only_one_system_has_its_mean(write):
    result = parsuite.compare_scores(write(WIDE + "wiki,70.2,71\n", "scores.csv"), "base")
    assert list(result.systems["new"].domains) == ["news", "mail", "blog", "wiki"]


def test_a_dataset_may_be_named_like_a_size(write):
    result = parsuite.compare_scores(write("system,news,docs\nbase,80.5,70\nnew,82,70.25\n", "scores.csv"), "base")
    assert list(result.systems["new"].domains) == ["news", "docs"]
