"""Prints "N passed, M failed" from CTest's report, counting each case of a test suite as one test."""

import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element


def outcome(case: Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    skipped = case.find("skipped")
    if skipped is None:
        return "passed"
    # CTest files a check that it could not start, as after a failed build, among the skipped.
    not_started = case.get("status") == "notrun" and not skipped.get("message", "").startswith("SKIP_")
    return "failed" if not_started else "skipped"


def count_cases(report: Path) -> Counter[str]:
    try:
        root = ElementTree.parse(report).getroot()
    except (FileNotFoundError, ElementTree.ParseError):  # The check writes none, or it crashed.
        return Counter()
    catch2 = root.find("OverallResultsCases")
    if catch2 is None:
        return Counter(map(outcome, root.iter("testcase")))
    names = {"passed": "successes", "failed": "failures", "skipped": "skips"}
    return Counter({ours: int(catch2.attrib[theirs]) for ours, theirs in names.items()})


def count_checks(folder: Path) -> Counter[str]:
    total: Counter[str] = Counter()
    for check in ElementTree.parse(folder / "ctest.xml").iter("testcase"):
        name, result = check.attrib["name"], outcome(check)
        counts = count_cases(folder / (re.sub(r"\W", "_", name) + ".xml"))
        is_setup = "/" not in name
        if result == "failed" or not (counts or is_setup):
            counts[result] = max(counts[result], 1)
        total += counts
    return total


if __name__ == "__main__":
    found = count_checks(Path(sys.argv[1]))
    skips = f", {found['skipped']} skipped" if found["skipped"] else ""
    print(f"{found['passed']} passed, {found['failed']} failed{skips}")
