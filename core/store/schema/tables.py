"""How tables, their sources and their tolerances are stored."""

from ...arrays import matrices
from ...data import dataset, loading, storage
from ...tolerance import profile
from ..stored_type import record, text

TYPES = (
    record(
        "dataset",
        dataset.Dataset,
        "name attributes storage weights row_ids roles reduced_by reduced_for frame steps marked_synthetic as_read",
    ),
    record("attribute", dataset.Attribute, "name kind labels date_pattern unit"),
    text("attribute-kind", dataset.Kind),
    record("roles", dataset.Roles, "outcome positive patient ignored by_prefix duplicates confirmed guessed checked"),
    record("dense-storage", storage.DenseStorage, "blocks"),
    record("sparse-storage", storage.SparseStorage, "matrix"),
    record("sparse-matrix", matrices.SparseMatrix, "deviations base"),
    record("source", loading.Source, "path answers"),
    record("profile", profile.Profile, "tolerances rule source"),
    record("tolerance", profile.Tolerance, "attribute absolute percent cutoffs same unit note"),
)
