import numpy as np
import pytest
from scipy import optimize, sparse, special
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from parsuite import UsageError, classify
from parsuite.classify.estimators.learners import LEARNERS

TOY = sparse.csr_array([[0, 1, 0], [1, 0, 0], [1, 0, 1]]), ["spam", "non-spam", "non-spam"]
QUERY = [[0, 1, 1]]
RANDOM = np.random.default_rng(0)
ROWS, WEIGHTS = RANDOM.random((30, 12)) * (RANDOM.random((30, 12)) < 0.6), RANDOM.random(30) + 0.5


@pytest.mark.parametrize("metric", ["manhattan", "euclidean"])
def test_the_toy_example_by_nearest_neighbour(metric):
    assert classify.NearestNeighbour(metric=metric).fit(*TOY).predict(QUERY).tolist() == ["spam"]


def test_the_two_metrics_differ_and_a_light_neighbour_is_outvoted():
    rows, labels = [[2, 2], [3, 0]], ["diagonal", "straight"]
    assert classify.learner("nn").fit(rows, labels).predict([[0, 0]])[0] == "diagonal"
    assert classify.learner("nn-manhattan").fit(rows, labels).predict([[0, 0]])[0] == "straight"
    assert classify.learner("nn").fit(rows, labels, [0.4, 1]).predict([[0, 0]])[0] == "straight"


@pytest.mark.parametrize(
    ("weights", "joint", "posterior"),
    [(None, [3 / 160, 8 / 135], 0.759644), ([0.7, 0.3, 0.9], [5225 / 159744, 49130 / 767637], 0.661788)],
)
def test_the_toy_example_by_naive_bayes(weights, joint, posterior):
    model = classify.NaiveBayes(kind="bernoulli").fit(*TOY, weights)
    assert np.exp(model.predict_joint_log_proba(QUERY))[0] == pytest.approx(joint)
    assert model.predict_proba(QUERY)[0, 1] == pytest.approx(posterior, abs=1e-6)
    unsmoothed = classify.NaiveBayes(kind="bernoulli", alpha=1e-12).fit(*TOY, weights)
    assert np.exp(unsmoothed.predict_joint_log_proba(QUERY))[0] == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("averaged", "weights", "score"), [(False, [-0.1, 0.1, 0, 0], 0.1), (True, [-1 / 15, 0.1, 0, 1 / 30], 2 / 15)]
)
def test_the_toy_example_by_perceptron(averaged, weights, score):
    model = classify.Perceptron(rate=0.1, epochs=1, shuffle=False, averaged=averaged).fit(*TOY)
    assert [*model.coef_[0], *model.intercept_] == pytest.approx(weights)
    assert (model.decision_function(QUERY)[0], model.predict(QUERY)[0]) == (pytest.approx(score), "spam")


def slow_step(name, w, variance, x, y, beta):
    """One step for one class against the rest, in place. The last of `x` is the bias."""
    margin = y * w @ x
    if name == "averaged-perceptron" and (w @ x > 0) != (y > 0):
        w += beta * y * x
    elif name in ("pa", "mira"):
        w += beta * y * x * np.clip((1 - margin) / (x @ x), 0, 1 if name == "pa" else None)
    elif name == "cw" and margin < (phi := special.ndtri(0.85)) * (spread := variance @ x**2):
        step = beta * optimize.brentq(lambda a: margin + a * spread - phi * spread / (1 + 2 * a * phi * spread), 0, 1e6)
        w += step * y * variance * x
        variance[:] = 1 / (1 / variance + 2 * step * phi * x**2)
    elif name == "ds08":
        active = np.flatnonzero(x[:-1]).tolist()
        kept = len(active) - int(0.3 * len(active))
        helpful = sorted((j for j in active if y * w[j] * x[j] > 1 / kept), key=lambda j: -y * w[j] * x[j])
        left = [j for j in active if j not in helpful[: len(active) - kept]] + [-1]
        if (len(left) - 1) / kept - y * w[left] @ x[left] > 0:
            w[left] = np.clip(w[left] + beta * y * np.sqrt((len(active) + 1) / (2 * 3 * len(ROWS))) * x[left], -1, 1)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["averaged-perceptron", "pa", "mira", "cw", "ds08"])
def test_the_kernel_takes_the_obvious_steps(name, classes):
    labels, wanted = np.arange(30) % classes, [1] if classes == 2 else range(3)
    weights, variances, history = np.zeros((len(wanted), 13)), np.ones((len(wanted), 13)), []
    for x, label, beta in 3 * list(zip(np.column_stack([ROWS, np.ones(30)]), labels, WEIGHTS, strict=True)):
        if name == "mira" and classes > 2:
            rival = max((each for each in wanted if each != label), key=lambda each: weights[each] @ x)
            step = beta * max(0, 1 - (weights[label] - weights[rival]) @ x) / (2 * x @ x)
            weights[[label, rival]] += np.outer([step, -step], x)
        else:
            for w, variance, own in zip(weights, variances, wanted, strict=True):
                slow_step(name, w, variance, x, 1 if label == own else -1, beta)
        history.append(weights.copy())
    model = classify.learner(name).set_params(epochs=3, shuffle=False, **{"deleted": 0.3} if name == "ds08" else {})
    model.fit(sparse.csr_matrix(ROWS), labels, WEIGHTS)
    expected = weights if name in ("pa", "cw") else np.mean(history, axis=0)
    np.testing.assert_allclose(np.column_stack([model.coef_, model.intercept_]), expected, atol=1e-7)


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_heeds_weights_in_a_pipeline(name):
    texts = 10 * ["good fine", "bad poor", "so so", "odd one", "odd one"]
    labels = 10 * ["up", "down", "flat", "up", "down"]
    for weights, expected in (([1, 1, 1, 2, 0.02], "up"), ([1, 1, 1, 0.02, 2], "down")):
        model = make_pipeline(TfidfVectorizer(), classify.learner(name))
        model.fit(texts, labels, **{f"{model.steps[-1][0]}__sample_weight": 10 * weights})
        assert model.predict(texts[:4]).tolist() == [*labels[:3], expected]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        classify.NearestNeighbour(),
        classify.PassiveAggressive(averaged=True),
        classify.SparseLogisticRegression(),
        classify.Rlrs(classify.PassiveAggressive(averaged=True), runs=2, removed=0.01),
        classify.TriTraining(classify.NearestNeighbour(), unlabelled=-99),
    ],
    ids=lambda each: type(each).__name__,
)
def test_scikit_learn_accepts_them(estimator):
    # A weight scales a step, which is not quite the same as meeting the row again.
    allowed = () if isinstance(estimator, classify.NearestNeighbour) else "check_sample_weight_equivalence"
    results = check_estimator(estimator, on_fail=None)
    failed = {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"}
    assert {name: error for name, error in failed.items() if not name.startswith(allowed)} == {}


def shifted(seed=0):
    """Features 0 and 1 show the class in both domains, but seldom; 2 and 3 in the source, and 4 and 5 in the target."""
    random = np.random.default_rng(seed)
    labels, is_target = np.arange(800) % 2, np.arange(800) >= 400
    rows = np.zeros((800, 6))
    rows[np.arange(800), labels] = random.random(800) < 0.6
    rows[np.arange(800), 2 + 2 * is_target + labels] = random.random(800) < np.where(is_target, 1, 0.5)
    return sparse.csr_array(rows), labels, is_target


@pytest.mark.parametrize(
    "adapted",
    [
        classify.SelfTraining(classify.learner("l2-lr")),
        classify.TriTraining(classify.learner("nb")),
        classify.EmNaiveBayes(),
        classify.EmNaiveBayes(hard=True, weight=0.5),
        classify.Scl(classify.learner("l2-lr"), rank=2),
    ],
    ids=repr,
)
def test_a_feature_of_the_target_alone_is_learnt_through_the_shared_ones(adapted):
    rows, labels, is_target = shifted()
    names, alone = ["no", "yes"], np.eye(6)[4:]
    adapted.fit(rows, [-1 if hidden else names[label] for label, hidden in zip(labels, is_target, strict=True)])
    assert adapted.predict(alone).tolist() == names
    assert len(set(adapted.fit(rows[:400], labels[:400]).predict(alone))) == 1


@pytest.mark.parametrize("method", ["classifier", "lsi", "kmm", "kliep"])
def test_importance_weighting_favours_the_rows_like_the_target(method):
    kinds = np.repeat([0, 1, 1], 60)
    rows = np.eye(2)[kinds] + 0.1 * np.random.default_rng(0).random((180, 2))
    order = np.append(np.random.default_rng(0).permutation(120), np.arange(120, 180))
    labels = np.append(kinds[order[:120]], np.full(60, -1))
    model = classify.ImportanceWeighted(classify.learner("nb"), method=method).fit(rows[order], labels)
    assert model.weights_[labels[:120] == 1].mean() > 3 * model.weights_[labels[:120] == 0].mean()
    assert model.predict([[1, 1]])[0] == 1


def test_rlrs_survives_the_loss_of_a_feature_that_plain_learning_leans_on():
    labels = np.arange(400) % 2
    noisy = np.where(np.random.default_rng(0).random((400, 9)) < 0.75, labels[:, None], 1 - labels[:, None])
    rows = 2.0 * np.column_stack([labels, noisy]) - 1
    without_first, inner = rows * (np.arange(10) > 0), classify.learner("l1-lr").set_params(C=0.1)
    robust = classify.Rlrs(inner, runs=10, removed=0.5).fit(rows, labels).score(without_first, labels)
    assert robust > 0.9 > 0.7 > inner.fit(rows, labels).score(without_first, labels)


def test_a_learner_that_cannot_take_a_method_is_refused():
    rows, labels, is_target = shifted()
    with pytest.raises(UsageError, match="linear learner"):
        classify.Rlrs(classify.learner("nn")).fit(rows, labels)
    with pytest.raises(UsageError, match="naive Bayes"):
        classify.Scl(classify.learner("nb-bernoulli")).fit(rows, np.where(is_target, -1, labels))
