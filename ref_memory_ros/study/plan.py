"""A study's plan: who does which trials, in which conditions."""

import random
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.study import Condition, Trial
from ref_memory_ros.core.text import clean

_Name = Annotated[str, AfterValidator(clean), Field(min_length=1, max_length=100)]
_Names = Annotated[list[_Name], Field(min_length=1)]


class Plan(BaseModel):
    """What the experimenter's file says. docs/studies.md describes each key."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    conditions: dict[_Name, Annotated[Condition, BeforeValidator(lambda given: given or {})]]
    participants: dict[_Name, _Names] = Field(min_length=1)
    targets: _Names
    repetitions: int = Field(ge=1, le=1000)
    reset_memory: Literal["each_condition", "each_participant", "never"]
    shuffle: bool = False

    @model_validator(mode="after")
    def _check_names(self) -> "Plan":
        # A withdrawal matches a code in any letter case.
        lists = {"participants": [each.casefold() for each in self.participants]}
        for name, listed in (lists | {"targets": self.targets} | self.participants).items():
            if twice := next((each for each in listed if listed.count(each) > 1), None):
                raise ValueError(f"{twice!r} stands twice under {name}")
        for participant, conditions in self.participants.items():
            if unknown := next((each for each in conditions if each not in self.conditions), None):
                raise ValueError(f"{participant} has {unknown!r}, which is not under conditions")
        return self

    def trials(self, participant: str) -> list[Trial]:
        """A participant's trials in order: in each condition, every target in each repetition.

        Raises:
            InputError: The plan has no such participant.
        """
        if participant not in self.participants:
            raise InputError(f"The plan has no participant {participant!r}.")
        trials: list[Trial] = []
        for condition in self.participants[participant]:
            for repetition in range(1, self.repetitions + 1):
                targets = list(self.targets)
                if self.shuffle:
                    random.Random(f"{participant}/{condition}/{repetition}").shuffle(targets)
                trials += [
                    Trial(
                        **self.conditions[condition].model_dump(),
                        participant=participant,
                        condition=condition,
                        number=number,
                        target=target,
                        repetition=repetition,
                    )
                    for number, target in enumerate(targets, len(trials) + 1)
                ]
        return trials


class _Loader(yaml.BaseLoader):
    """Keeps every value as text, so that 007 and "no" stay names, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{name!r} stands twice", key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


def read_plan(path: str | Path) -> Plan:
    """Read a plan from a YAML file.

    Raises:
        InputError: It cannot be read, or is no plan. The message says where the fault is.
    """
    try:
        return Plan.model_validate(yaml.load(Path(path).expanduser().read_bytes(), _Loader) or {})
    except OSError as error:
        raise InputError(f"Cannot read the plan {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        advice = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        raise InputError(f"{path}, line {line}: {error.problem}.{advice}") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not UTF-8 text. Save it as plain text in UTF-8.") from None
    except ValidationError as error:
        faults = " ".join(map(_explained, error.errors()))
        raise InputError(f"{path} is no plan. {faults}") from None


def _explained(fault: Any) -> str:
    where = ": ".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        keys = (Condition if len(fault["loc"]) > 1 else Plan).model_fields
        return f"{where}: There is no such key. The keys are {', '.join(keys)}."
    if fault["loc"] == ("participants",) and fault["type"] == "dict_type":
        return "participants: Give each a line with their conditions, such as p01: [first, second]."
    return f"{where}{': ' * bool(where)}{fault['msg'].removeprefix('Value error, ')}."
