"""What a check found."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Literal

Severity = Literal["problem", "warning"]


@dataclass(frozen=True)
class Finding:
    what: str
    remedy: str
    # A warning is worth knowing, but nothing is lost or held up by it.
    severity: Severity = "problem"


@dataclass(frozen=True)
class Outcome:
    check: str
    findings: tuple[Finding, ...] = ()
    skipped: bool = False
    # Facts that are shown whatever the state.
    notes: tuple[str, ...] = ()

    @property
    def state(self) -> Severity | Literal["ok", "skipped"]:
        if self.skipped:
            return "skipped"
        if any(finding.severity == "problem" for finding in self.findings):
            return "problem"
        return "warning" if self.findings else "ok"

    def as_dict(self) -> dict[str, object]:
        findings = [asdict(finding) for finding in self.findings]
        notes = {"notes": list(self.notes)} if self.notes else {}
        return {"check": self.check, "state": self.state, "findings": findings, **notes}


# Maintenance is nightly, so by then it has missed a turn.
OVERDUE = timedelta(days=2)
