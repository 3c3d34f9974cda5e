"""A method: a front end and a classifier, with their settings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pydantic import create_model

from ..common.errors import UsageError
from ..common.settings import Settings
from ..dataset.survey import Survey
from .classifiers.base import Classifier, Trainer
from .front_ends.base import FrontEnd


@dataclass(frozen=True, eq=False, repr=False)
class Method:
    """Everything that is chosen before training. `make_method` makes one by name."""

    name: str
    front_end: FrontEnd[Any]
    classifier_type: type[Classifier]
    classifier_settings: Settings

    @classmethod
    def compose(
        cls,
        name: str,
        front_end_type: type[FrontEnd[Any]],
        classifier_type: type[Classifier],
        values: Mapping[str, Any],
    ) -> "Method":
        """Join a front end and a classifier. `values` are settings of either, and the rest keep their defaults."""
        if front_end_type.gives != classifier_type.needs:
            raise UsageError(
                f"{classifier_type.__name__} needs features of the kind '{classifier_type.needs}', "
                f"but {front_end_type.__name__} gives '{front_end_type.gives}'"
            )
        settings = _joint_settings_type(front_end_type.settings_type, classifier_type.settings_type).parse(values)
        front_end = front_end_type(_part_of(settings, front_end_type.settings_type))
        return cls(name, front_end, classifier_type, _part_of(settings, classifier_type.settings_type))

    @property
    def settings(self) -> Settings:
        """The settings of both parts together, as forms, `--set` and the model file show them."""
        joint_type = _joint_settings_type(self.front_end.settings_type, self.classifier_type.settings_type)
        return joint_type.parse(dict(self.front_end.settings) | dict(self.classifier_settings))

    @property
    def rate(self) -> int:
        """The sample rate in Hz at which its front end analyses sound, once that is settled."""
        return self.front_end.rate

    def settled(self, survey: Survey) -> "Method":
        """Return this method with its front end settled on the surveyed tokens."""
        return replace(self, front_end=self.front_end.settled(survey))

    def trainer(self) -> Trainer:
        """Return a new trainer of its classifier."""
        return self.classifier_type.trainer(self.classifier_settings)

    def __repr__(self) -> str:
        return f"<Method {self.name}: {self.settings}>"


@cache
def _joint_settings_type(
    front_end_settings: type[Settings], classifier_settings: type[Settings]
) -> type[Settings]:
    """Return a settings class with the front end's fields and then the classifier's."""
    if classifier_settings is Settings:
        return front_end_settings
    shared = front_end_settings.model_fields.keys() & classifier_settings.model_fields.keys()
    if shared:
        raise UsageError(f"the front end and the classifier both have a setting named '{min(shared)}'")
    return create_model("MethodSettings", __base__=(classifier_settings, front_end_settings))


def _part_of(settings: Settings, part_type: type[Settings]) -> Settings:
    return part_type.parse({name: getattr(settings, name) for name in part_type.model_fields})
