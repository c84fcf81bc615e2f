import csv
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from parelab.core.classify import NaiveBayes, Svm
from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.data.groups import groups_of
from parelab.core.data.loading import Source, load
from parelab.core.data.saving import export
from parelab.core.data.word_columns import is_documents, word_count_columns
from parelab.core.errors import InputError
from parelab.core.evaluate import CrossValidation, Model, Recipe, SeparateFile, evaluate, prepare
from parelab.core.preprocess import STEPS, Select, Text, TfIdf
from parelab.core.preprocess.text import words_in
from parelab.core.reduce.random_sample import RandomSample
from parelab.core.store import load_model, save_model
from parelab.core.training.data_setup import DataSetup

FILLER = [f"w{first}{second}" for first in "abcdefgh" for second in "abcdefgh"]
FIXED = Svm(C=8.0)


def notes(rows, seed):
    """Invented notes, in which only "sepsis" tells the outcome."""
    random = np.random.default_rng(seed)
    for row in range(rows):
        died = row % 4 == 0
        words = [*random.choice(FILLER, 8), *["Sepsis,"] * 2 * died]
        yield {
            "name": f"Given{row} Family{seed}x{row}",
            "age": random.integers(20, 90),
            "remarks": " ".join(words),
            "died": "yes" if died else "no",
        }


@pytest.fixture
def table(tmp_path):
    def table(columns, rows=120, seed=0, expected=()):
        path = tmp_path / f"notes{seed}.csv"
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, columns.split(), extrasaction="ignore")
            writer.writeheader()
            writer.writerows(notes(rows, seed))
        return load(Source(str(path)), expected).data

    return table


def texts_of(data, name):
    return [data.attribute(name).labels[int(code)] for code in data.column(name)]


def test_words():
    assert words_in("No FEVER; B12 at 3.5, naïve_ﬁt a") == ["no", "fever", "b12", "at", "naïve", "fit"]
    assert words_in("no fever today", pairs=True)[3:] == ["no fever", "fever today"]
    assert words_in("发热 बुखार नहीं") == ["发", "热", "बुखार", "नहीं"]


@pytest.mark.parametrize(
    ("weight", "reference"),
    [
        ("tfidf", TfidfVectorizer(min_df=2, sublinear_tf=True)),
        ("counts", CountVectorizer(min_df=2)),
        ("presence", CountVectorizer(min_df=2, binary=True)),
    ],
)
def test_it_agrees_with_scikit_learn_and_learns_from_training_rows_only(table, weight, reference):
    data = table("remarks died")
    training = data.take(np.arange(12))
    test = data.take(np.arange(12, 120))
    words = Text(weight=weight).fit(training).apply(test)
    expected = reference.fit(texts_of(training, "remarks")).transform(texts_of(test, "remarks")).toarray()
    assert [each.name for each in words.predictors] == [f"remarks:{word}" for word in reference.get_feature_names_out()]
    np.testing.assert_allclose(words.values[:, :-2], expected)


def test_counts_and_then_tfidf_are_the_same_as_tfidf(table):
    data = table("remarks died")
    counts = Text(weight="counts").fit(data).apply(data)
    np.testing.assert_allclose(TfIdf().fit(counts).apply(counts).values, Text().fit(data).apply(data).values)


def test_text_alone_is_read_unasked_but_never_names(table):
    result = evaluate(table("name remarks died"), Recipe(FIXED), CrossValidation(3))
    assert result.scorecard.auc.value > 0.99
    assert "With no other predictors, the model learns from the words of 'remarks'." in result.notes
    with pytest.raises(InputError, match="nothing to learn from"):
        evaluate(table("name died"), Recipe(), CrossValidation(3))


def test_a_clinical_table_s_remarks_are_read_only_when_asked_for(table):
    data = table("name age remarks died")
    assert [each.name for each in Model.train(data, Recipe(FIXED)).predictors] == ["age"]
    model = Model.train(data, Recipe(FIXED, steps=(Text(),)))
    assert [each.name for each in model.predictors] == ["age", "remarks"]
    age, *words = sorted(model.pipeline.predictor.encoder.attributes, key=lambda each: each.name)
    assert age.spread == pytest.approx(data.column("age").std())
    assert {word.spread for word in words} == {1}
    for name in ("name", "age", "died"):
        with pytest.raises(InputError, match=name):
            Text(attributes=(name,)).fit(data)


def test_a_word_of_one_patient_is_not_learned(read):
    lines = [f"{row // 3},Seen again surname{'abcdefghij'[row // 3]} visit{row} today,{row % 2}" for row in range(30)]
    data = read("patient_id,remarks,y\n" + "\n".join(lines)).data
    assert Text().fit(data).vocabularies[0].words == ("again", "seen", "today")


def test_copies_of_a_text_stay_in_one_fold(read):
    lines = [f"this is the text of note n{row % 60},{'ab'[row % 2]}" for row in range(64)]
    assert groups_of(read("remarks,y\n" + "\n".join(lines)).data).max() + 1 == 60


@pytest.mark.parametrize("steps", [(), (Select(count=5), Text(weight="counts", pairs=True))])
def test_a_saved_model_reads_a_new_file_and_holds_no_text(table, tmp_path, steps):
    data = table("name remarks died")
    save_model(Model.train(data, Recipe(FIXED, steps=steps)), tmp_path / "m.model")
    with zipfile.ZipFile(tmp_path / "m.model") as archive:
        content = b"".join(map(archive.read, archive.namelist())).decode("latin-1")
    assert not any(text in content for text in (*texts_of(data, "remarks"), "Given1", "given1"))
    model = load_model(tmp_path / "m.model")
    later = table("name remarks", rows=8, seed=1, expected=model.expected)
    assert model.predict(later).classes.tolist() == [1, 0, 0, 0] * 2
    with pytest.raises(InputError, match=r"lacks.*remarks"):
        model.predict(table("age name", seed=2))


def test_a_reduced_file_carries_its_words_to_a_raw_test_file(table, tmp_path):
    steps = (Text(weight="counts"), Select(count=20))
    kept = prepare(table("remarks died"), Recipe(FIXED, (RandomSample(keep=60),), steps)).reduction.data
    export(kept, tmp_path / "kept.arff", weights=True)
    again = load(Source(str(tmp_path / "kept.arff"))).data
    assert "remarks" not in again.positions
    assert evaluate(again, Recipe(), SeparateFile(""), table("remarks died", seed=1)).scorecard.accuracy.value > 0.97


def test_the_step_follows_a_later_renaming_or_removal():
    def steps(*specs):
        return DataSetup(Source(""), tuple(map(STEPS.parse, ("text attributes=a,b", *specs)))).steps

    assert steps("rename attributes=a to=c", "remove attributes=b") == (Text(attributes=("c",)),)
    assert steps("remove attributes=a,b") == ()


def test_words_that_no_training_row_uses_do_not_turn_weights_into_counts():
    random = np.random.default_rng(0)
    weights = random.random((200, 1200)) * (random.random((200, 1200)) < 0.05)
    weights[:, 600:] = 0
    attributes = [*(Attribute(f"w{at}") for at in range(1200)), Attribute("y", Kind.NOMINAL, ("a", "b"))]

    def counted_among(values):
        return word_count_columns(Dataset.of("words", attributes, np.column_stack([values, np.arange(200) % 2])))

    assert not counted_among(weights)
    assert len(counted_among(np.ceil(weights))) == 1200


def test_word_counts_are_told_from_measurements():
    random = np.random.default_rng(0)
    counts = random.poisson(random.uniform(0.01, 0.1, (200, 1)), (200, 600))
    others = [2 * counts.sum(axis=1), random.integers(20, 90, 200), random.random(200), np.arange(200) % 2]
    names = [*(f"w{at}" for at in range(600)), "the", "age", "dose"]
    attributes = [*map(Attribute, names), Attribute("y", Kind.NOMINAL, ("a", "b"))]
    data = Dataset.of("counts", attributes, np.column_stack([counts, *others]))
    assert word_count_columns(data) == names[:601]
    for pixels in (counts + 1, 200 * counts):
        assert not word_count_columns(Dataset.of("pixels", attributes, np.column_stack([pixels, *others])))
    for classifier, steps in ((FIXED, (TfIdf(),)), (FIXED.replace(scale="minmax"), ()), (NaiveBayes(), ())):
        assert prepare(data, Recipe(classifier)).reduction.data.steps.count('"tfidf"') == len(steps)


def test_reuters_corn_as_word_counts_with_default_settings(public):
    training, test = (
        load(Source(str(public / f"classic/ReutersCorn-{part}.arff.gz"))).data for part in ("train", "test")
    )
    # As another tool would have written the counts: with no word of where they came from.
    counter = Text(weight="counts").fit(training)
    training, test = (
        replace(counts, attributes=tuple(replace(each, unit="") for each in counts.attributes))
        for counts in map(counter.apply, (training, test))
    )
    assert not is_documents(training)
    assert evaluate(training, Recipe(), SeparateFile(""), test).scorecard.f1.value >= 0.75
