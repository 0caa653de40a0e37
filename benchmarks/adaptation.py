"""Train each method of adaptation, and print its row of the tables in docs/adapting.md.

python benchmarks/adaptation.py FOLDER TASK/METHOD[/SEED]...    # several may run at once; finished runs are kept
python benchmarks/adaptation.py FOLDER                          # the tables, from whatever has been run

Tasks: web, genres, ewt; web:DOMAIN, with that domain alone as the target; transfer:TREEBANK, from the dev files of the
other languages under PARSUITE_DATA.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

from weighters import DOMAINS, domain_of

import parsuite

TASKS = {"web": ("gum", "ewt"), "genres": ("ewt", "gum"), "ewt": ("ewt", "ewt")}
LANGUAGES = ("ewt", "bosque", "szeged", "ddt", "alpino", "gsd", "talbanken")
WEIGHTERS = ("random", "ppl", "ppl-ratio", "ppl-tags", "classifier", "wh", "commas", "lsi", "kmm", "kliep")
METHODS = {
    "plain": {},
    **{name: {"weights": name} for name in WEIGHTERS},
    "classifier-quantiles": {"weights": "classifier", "quantiles": 5},
    "classifier-clipped": {"weights": "classifier", "clip": 2},
    "selection": {"weights": "ppl", "keep_share": 0.9, "quantiles": 1},
    **{name: {"corruption": name} for name in ("none", "antagonistic", "zipfian")},
    "rlrs": {"rlrs": 10},
    "bagging": {"bagging": 4},
    **{name: {"parser": name} for name in ("mst1", "transition", "stacked")},
}
# An ensemble parses as the vote of its members does, so these need no training of their own.
VOTES = {
    "system": ("ppl/0", "wh/0", "commas/0", "lsi/0"),
    "three-seeds": ("plain/0", "plain/1", "plain/2"),
    "three-parsers": ("stacked/{seed}", "plain/{seed}", "transition/{seed}"),
}


def treebank(name: str, part: str) -> Path:
    return next(Path(parsuite.list_corpora().folder, name).glob(f"*-{part}.conllu*"))


def run(folder: Path, job: str) -> None:
    task, method, seed = [*job.split("/"), "0"][:3]
    kind, _, focus = task.partition(":")
    try:
        (place := folder / task / method / seed).mkdir(parents=True)
    except FileExistsError:
        return
    # In English the parser does not use features or lemmas, so leaving them out changes no figure here.
    options, start = {**METHODS[method], "seed": int(seed), "features": False, "lemmas": False}, time.process_time()
    if kind == "transfer":
        source, scored = [treebank(name, "dev") for name in LANGUAGES if name != focus], focus
        options |= {"delexicalize": True} | (
            {"target": treebank(focus, "dev"), "target_tags": True} if METHODS[method] else {}
        )
    else:
        source, scored = treebank(TASKS[kind][0], "train"), TASKS[kind][1]
        if "weights" in options and method != "random":
            text = parsuite.read(treebank(scored, "train"))
            options["target"] = [each.forms for each in text if not focus or domain_of(each) == focus]
    model = parsuite.train(source, jobs=1, **options)
    (place / "cost").write_text(f"{time.process_time() - start:.0f}")
    for part in ("dev", "test"):
        model.parse_file(treebank(scored, part), place / f"{part}.conllu", keep_tags=kind == "transfer", jobs=1)


def outputs(task: Path, part: str) -> dict[str, list]:
    found = defaultdict(list)
    for path in sorted(task.glob(f"*/*/{part}.conllu")):
        found[path.parent.parent.name].append(path)
    for name, members in VOTES.items():
        for seed in range(3 if "{seed}" in members[0] else 1):
            files = [task / member.format(seed=seed) / f"{part}.conllu" for member in members]
            if all(path.exists() for path in files):
                found[name].append(parsuite.vote(files))
    return found


def report(folder: Path) -> None:
    for task in (folder / name for name in TASKS if (folder / name / "plain").exists()):
        print(f"\n{task.name}: method | seeds | CPU s | dev LAS | UPOS | LAS | error reduction | wins | p | Wilcoxon")
        gold, dev, runs = (treebank(TASKS[task.name][1], "test"), outputs(task, "dev"), outputs(task, "test"))
        for name, files in runs.items():
            tags, trees = (
                parsuite.compare(
                    gold, {"base": runs["plain"]}, {name: files}, domains=True, metric=metric, resamples=100
                ).systems[name]
                for metric in ("upos", "las")
            )
            on_dev = [parsuite.evaluate(treebank(TASKS[task.name][1], "dev"), each).overall.las for each in dev[name]]
            cost, mean = next((path.read_text() for path in task.glob(f"{name}/*/cost")), "–"), trees.meta.random
            print(
                f"| {name} | {len(files)} | {cost} | {sum(on_dev) / len(on_dev):.2f} | {tags.overall.system:.2f} "
                f"| {trees.overall.system:.2f} | {mean.estimate:.1f} ({mean.ci[0]:.1f} to {mean.ci[1]:.1f}) "
                f"| {trees.across.sign.wins} | {trees.p:.2g} | {trees.across.wilcoxon.p:.2g} |"
            )
    report_focused(folder)


def report_focused(folder: Path) -> None:
    def las(gold: Path, files: list, domain: str | None = None) -> float:
        scores = [parsuite.evaluate(gold, each, domains=bool(domain)) for each in files]
        return sum((each.domains[domain] if domain else each.overall).las for each in scores) / len(scores)

    tables, plain = {"web": defaultdict(dict), "transfer": defaultdict(dict)}, outputs(folder / "web", "test")["plain"]
    for domain in DOMAINS:
        for name, files in {"plain": plain, **outputs(folder / f"web:{domain}", "test")}.items() if plain else ():
            tables["web"][name][domain] = las(treebank("ewt", "test"), files, domain)
    for language in LANGUAGES:
        for name, files in outputs(folder / f"transfer:{language}", "test").items():
            tables["transfer"][name][language] = las(treebank(language, "test"), files)
    for scores in tables.values():
        if len(scores) > 1:
            print(parsuite.compare_scores(scores, "plain", metric="LAS"))


if __name__ == "__main__":
    for each in sys.argv[2:]:
        run(Path(sys.argv[1]), each)
    if not sys.argv[2:]:
        report(Path(sys.argv[1]))
