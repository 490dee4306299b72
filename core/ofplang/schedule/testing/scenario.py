"""Everything that one call is given, as plain documents."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ofplang.schedule.api import JobInput, ScheduleReport, ValidationResult, schedule_jobs, verify
from ofplang.schedule.documents import dump, write_text
from ofplang.schedule.lowering import Settings

TIME_LIMIT_SECONDS = 5
"""What a planner gets. Nearly all scenarios need a fraction of a second."""


@dataclass(frozen=True, repr=False)
class Scenario:
    workflows: dict[str | None, dict[str, Any]]
    """By job id, or under None for a lone workflow."""
    environment: dict[str, Any]
    document: dict[str, Any]
    settings: Settings = field(default_factory=Settings)
    time_limit_seconds: float = TIME_LIMIT_SECONDS

    @property
    def jobs(self) -> list[JobInput]:
        return [JobInput(job, workflow) for job, workflow in self.workflows.items()]

    def plan(self, planner: str, **planner_options: object) -> ScheduleReport:
        """Plan it as a user would, repeatably."""
        return schedule_jobs(
            self.jobs,
            self.environment,
            document_path=self.document,
            planner=planner,
            planner_options=planner_options,
            max_time_seconds=self.time_limit_seconds,
            random_seed=0,
            workers=1,
            **self._keywords(),
        )

    def verify(self, plan: dict[str, Any]) -> ValidationResult:
        return verify(plan, self.jobs, self.environment, document_path=self.document, **self._keywords())

    def save(self, folder: str | os.PathLike[str]) -> list[str]:
        """Write its files, and return the arguments with which a command that is run in that folder reads them."""
        for name, data in self._files().items():
            write_text(str(Path(folder, name)), dump(data))
        return self._arguments()

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        """Enough to repeat it from the command line."""
        files = (f"# {name}\n{dump(data)}" for name, data in self._files().items())
        return "\n".join([f"\n# ofp-schedule schedule {' '.join(self._arguments())}", *files])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """What hypothesis shows of a failure."""
        printer.text(repr(self))

    def _keywords(self) -> dict[str, Any]:
        keywords = self.settings._asdict()
        keywords["running_task_margin"] = keywords.pop("running_margin")
        return keywords

    def _files(self) -> dict[str, dict[str, Any]]:
        workflows = {f"{job or 'workflow'}.yaml": workflow for job, workflow in self.workflows.items()}
        return workflows | {"env.yaml": self.environment, "document.yaml": self.document}

    def _arguments(self) -> list[str]:
        words = [f"{job}={job}.yaml" if job else "workflow.yaml" for job in self.workflows]
        words += ["--env", "env.yaml", "--document", "document.yaml"]
        for name, value in self.settings._asdict().items():
            flag = "--" + name.replace("_", "-")
            if name == "withdraw":
                words += [f"{flag}={job}" for job in value]
            elif value is True:
                words.append(flag)
            elif value is not False:
                words.append(f"{flag}={value}")
        return words
