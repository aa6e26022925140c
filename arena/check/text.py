"""The findings of `arena check` as lines of text."""

import re
from collections.abc import Sequence
from pathlib import Path
from textwrap import wrap

from click import style

from arena.check.checkup import Fault, Finding
from arena.check.rules import RulesFinding
from arena.games.faults import position_text
from arena.players.process.client import IN_SANDBOX
from arena.wording import few, one_line, printable

WIDTH = 80
OUTPUT_LINES = 8
_INDENT = " " * 5
# In the stack of a late bot, these would crowd out its own lines.
_OWN_FRAME = re.compile(rf' +File "(<frozen|{re.escape(str(Path(__file__).parents[1]))}/).*\d in ')


def finding_lines(finding: Finding, earlier: Sequence[Finding]) -> list[str]:
    """A fault that one of the `earlier` findings showed is not spelled out again."""
    remark = finding.remark
    if finding.faults:
        status, remark = style("FAILED", fg="red", bold=True), ""
    elif finding.boards:
        status = style("ok", fg="green")
    else:
        status, remark = "not tested", remark or "no such position came up"
    lines = [f"{finding.number}. {finding.title:29}{status}"]
    if len(remark) > 35:
        lines += _paragraph(f"({remark})")
    elif remark:
        lines[0] += f" ({remark})"
    seen = {(f.message, f.advice): e.number for e in reversed(earlier) for f in e.faults}
    for fault in finding.faults:
        if number := seen.get((fault.message, fault.advice)):
            lines += _paragraph(f"{_subject(fault)} fails as in check {number}.")
        else:
            lines += cause_lines(fault) + detail_lines(fault)
            seen[fault.message, fault.advice] = finding.number
    return lines


def verdict(name: str, findings: Sequence[Finding]) -> str:
    name = one_line(name)
    if failed := [finding for finding in findings if finding.faults]:
        return f"{name} failed {_checks(failed)}."
    sizes: dict[str, list[str]] = {}
    for board in findings[0].boards:
        sizes.setdefault(board.name, []).append(str(board.size))
    boards = " and ".join(f"{game} ({', '.join(each)})" for game, each in sizes.items())
    return f"{name} passed on {boards}."


def field_lines(name: str, findings: Sequence[Finding]) -> list[str]:
    """One line for a bot that passed, and only what failed for another."""
    failed = [finding for finding in findings if finding.faults]
    if not failed:
        return [f"{one_line(name)}: {style('ok', fg='green')}"]
    shown = (line for n, each in enumerate(failed) for line in finding_lines(each, failed[:n]))
    return [f"{one_line(name)}:", *(f"  {line}" for line in shown)]


def rules_lines(finding: RulesFinding) -> list[str]:
    start = f"{finding.number}. {finding.title:29}"
    if finding.cause:
        place = f"On {finding.board}: " if finding.board else ""
        position = "" if finding.moves is None else f"{position_text(finding.moves)}."
        failed = start + style("FAILED", fg="red", bold=True)
        return [failed, *_paragraph(f"{place}{finding.cause}."), *_paragraph(position)]
    if finding.unfinished:
        return [f"{start}out of time on {few(finding.unfinished, 3)}"]
    return [start + style("ok", fg="green") + (f" ({finding.remark})" if finding.remark else "")]


def rules_verdict(boards: Sequence[object], findings: Sequence[RulesFinding]) -> str:
    if failed := [finding for finding in findings if finding.cause]:
        return f"The rules failed {_checks(failed)}."
    if cut := [finding for finding in findings if finding.unfinished]:
        return f"No fault was found, but time ran out in {_checks(cut)}; allow more with --time."
    return f"The rules passed on {one_line(', '.join(map(str, boards)))}."


def _checks(findings: Sequence[Finding | RulesFinding]) -> str:
    numbers = ", ".join(str(finding.number) for finding in findings)
    return f"{'checks' if len(findings) > 1 else 'check'} {numbers}"


def _subject(fault: Fault) -> str:
    return f"On {fault.game}, it" if fault.game else "It"


def cause_lines(fault: Fault) -> list[str]:
    stop = "" if fault.message[-1] in ".?:" else "."
    return _paragraph(f"{_subject(fault)} {fault.message}{stop}")


def detail_lines(fault: Fault) -> list[str]:
    lines = _paragraph(fault.advice)
    if fault.position:
        lines.append(f"{_INDENT}{printable(fault.position)}")
    printed = printable(fault.output).strip().splitlines()
    printed = [line for line in printed if not _OWN_FRAME.match(line)]
    repeated = f"The bot {fault.message.removesuffix(IN_SANDBOX)}"
    if printed := [line for line in printed if line != repeated]:
        where = ", at the end" if len(printed) > OUTPUT_LINES else ""
        lines.append(f"{_INDENT}It printed{where}:")
        lines += [f"{_INDENT}| {line[:200]}" for line in printed[-OUTPUT_LINES:]]
    return lines


def _paragraph(text: str) -> list[str]:
    return wrap(
        one_line(text, 1000),
        WIDTH,
        initial_indent=_INDENT,
        subsequent_indent=_INDENT,
        break_long_words=False,
        break_on_hyphens=False,
    )
