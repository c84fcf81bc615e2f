import pytest

from parelab.core.data.saving import export

TEXTS = [f"t{row % 20}" for row in range(60)]
DATES = [f"1950-01-{1 + row % 20:02}" for row in range(60)]
NUMBERS = [10_000 + 7 * (row % 20) for row in range(60)]


def table(name, values):
    return f"x,{name},class\n" + "".join(f"{row % 7},{value},{'ab'[row % 2]}\n" for row, value in enumerate(values))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, DATES) for name in ("DOB", "D.O.B.", "Date of birth", "birth_date", "PatientBirthDate", "birthday")),
        *((name, TEXTS) for name in ("forename", "Given name", "Address line 1", "home_address", "E-mail", "Postcode")),
        *((name, NUMBERS) for name in ("zip_code", "Phone number", "mobile", "dob")),
        ("contact", [f"{text}@example.org" for text in TEXTS]),
    ],
)
def test_a_personal_detail_is_ignored_and_groups_no_rows(read, name, values):
    roles = read(table(name, values)).data.roles
    assert (roles.ignored, roles.patient) == ((name,), None)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("birth_weight", NUMBERS),
        ("drug_name", TEXTS),
        ("address", ["urban", "rural"] * 30),
        ("telephone", ["yes", "no"] * 30),
        ("email", NUMBERS),
        ("mobile", [number / 8 for number in NUMBERS]),
    ],
)
def test_a_measurement_with_a_similar_name_is_a_predictor(read, name, values):
    assert name in [attribute.name for attribute in read(table(name, values)).data.predictors]


def test_a_folder_in_an_older_reduced_file_is_not_passed_on(read, tmp_path):
    mark = r"tolerance profile='/my wards/a b.toml' then tolerance profile=C:\\wards\\c.toml then tct keep=4%"
    data = read(f'% parelab reduced-by: "{mark}"\n@relation r\n@attribute c {{a,b}}\n@data\na\n', "old.arff").data
    export(data, tmp_path / "new.arff")
    expected = "tolerance profile='a b.toml' then tolerance profile=c.toml then tct keep=4%"
    assert expected in (tmp_path / "new.arff").read_text()


@pytest.mark.parametrize(("distinct", "ignored"), [(200, ("code",)), (60, ())])
def test_declared_labels_that_single_out_rows_are_ignored(read, distinct, ignored):
    labels = ",".join(f"k{n}" for n in range(distinct))
    rows = "".join(f"k{n % distinct},{'ab'[n % 2]}\n" for n in range(200))
    text = f"@relation r\n@attribute code {{{labels}}}\n@attribute c {{a,b}}\n@data\n{rows}"
    assert read(text, "codes.arff").data.roles.ignored == ignored
