"""What to train, and on which rows."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..classify import Classifier, Svm
from ..errors import InputError
from ..preprocess import Step
from ..reduce import Reducer

if TYPE_CHECKING:
    from ..tolerance import Profile


@dataclass(frozen=True)
class Recipe:
    """The steps, reducers and classifier that turn training rows into a model. It is immutable.

    Parameters
    ----------
    classifier : Classifier, default=Svm()
    reducers : tuple of Reducer, default=()
        Applied in turn. One that compares values as measured, such as `tolerance`, must come first.
    steps : tuple of Step, default=()
        Imputation, scaling or PCA. They are fitted on the training rows.
    seed : int, default=1
        For every random choice, the splits included.

    Examples
    --------
    >>> from parelab.core.reduce import Boundary
    >>> Recipe(Svm(C=1.0), reducers=(Boundary(keep="10%"),)).reduction_name
    'boundary keep=10%'
    """

    classifier: Classifier = field(default_factory=Svm)
    reducers: tuple[Reducer, ...] = ()
    steps: tuple[Step, ...] = ()
    seed: int = 1

    def __post_init__(self) -> None:
        # Lists, and the samplers that wrap reducers for scikit-learn, could be changed afterwards.
        object.__setattr__(self, "reducers", tuple(getattr(each, "reducer", each) for each in self.reducers))
        object.__setattr__(self, "steps", tuple(self.steps))
        raw = [reducer.reads_raw_values for reducer in self.reducers]
        if raw != sorted(raw, reverse=True):
            raise InputError("tolerance compares the values as measured, so it must come before other reducers.")

    @property
    def classifier_after_steps(self) -> Classifier:
        """The classifier, told not to undo the steps' scaling."""
        scalings = [step.scaling for step in self.steps if step.scaling]
        return self.classifier.after_scaling(scalings[-1] == "components") if scalings else self.classifier

    @property
    def reduction_name(self) -> str:
        return " then ".join(reducer.description for reducer in self.reducers)

    @property
    def title(self) -> str:
        return " → ".join(filter(None, [self.reduction_name, self.classifier.spec]))

    @property
    def profiles(self) -> list[Profile]:
        """The tolerances that its reducers use."""
        return [reducer.tolerances for reducer in self.reducers if reducer.tolerances is not None]
