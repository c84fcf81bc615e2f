"""Which columns of free text a model may read. None is a predictor until a text step turns it into words."""

from hashlib import blake2b
from statistics import median

from ..arrays import Floats
from .conversion import recoded
from .dataset import Attribute, Dataset, Kind
from .identifiers import is_identifier

_FEWEST_WORDS_OF_PROSE = 5
"""More than a person's name has."""
_TEXTS_JUDGED = 500


def readable_texts(data: Dataset) -> list[Attribute]:
    """The columns of free text that have no role and do not look like identifiers."""
    taken = {data.roles.outcome, data.roles.patient, *data.roles.ignored}
    texts = [each for each in data.attributes if each.kind is Kind.STRING and each.name not in taken]
    return [each for each in texts if each.name in data.roles.confirmed or not is_identifier(data, each)]


def prose_columns(data: Dataset) -> list[Attribute]:
    """Of those, the ones that hold sentences, as opposed to names or codes."""
    return [each for each in readable_texts(data) if _is_prose(each)]


def comparable_values(data: Dataset, name: str) -> Floats:
    """The column; for free text, a hash of each text, since its codes mean nothing in another table."""
    attribute = data.attribute(name)
    if attribute.kind is not Kind.STRING:
        return data.column(name)
    digests = (blake2b(text.encode(errors="replace"), digest_size=6).digest() for text in attribute.labels)
    return recoded(data.column(name), [float(int.from_bytes(digest)) for digest in digests])


def _is_prose(attribute: Attribute) -> bool:
    texts = attribute.labels[:: 1 + len(attribute.labels) // _TEXTS_JUDGED]
    return bool(texts) and median(len(text.split()) for text in texts) >= _FEWEST_WORDS_OF_PROSE
