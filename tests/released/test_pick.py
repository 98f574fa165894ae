"""The planner decides as the release did: on seeded probe answers, and on the stand-ins."""

import json
import random
import re

import pytest
from support import bridges, host, standins
from support.projects import write

CASES = 2000
CAUSES = ["absent", "absent", "parameters", "link"]

OLD_PICK = """\
cmake_minimum_required(VERSION 3.16)
set(PROJECT_SOURCE_DIR "{source}")
set(IXB_FLOW "{source}/cmake/detail/flow")
include("${{IXB_FLOW}}/candidate_table.cmake")
{settings}
include("${{IXB_FLOW}}/pick.cmake")
foreach(op IN LISTS IXB_OPERATORS)
  _ixbridge_picked_row(pick ${{op}})
  message("${{op}}|${{IXB_${{op}}_COMPILED}}|${{IXB_${{op}}_SERVING}}|${{pick}}")
  foreach(provider IN LISTS IXB_${{op}}_REJECTED)
    message("${{op}}|${{provider}}|${{IXB_${{op}}_${{provider}}_REASON}}")
  endforeach()
endforeach()
"""


def read_table(source):
    """Each operator's candidates, as {id: the rest of its line}."""
    table = {}
    for line in (source / "bridge/candidates.txt").read_text().splitlines():
        if found := re.match(r"(\w+):", line):
            candidates = table[found[1]] = {}
        elif found := re.match(r" +(\w+)/(\w+)\.\w+(.*)", line):
            candidates[f"{found[1]}_{found[2]}"] = found[3]
    return table


def invent_host(table, seed):
    chance = random.Random(seed)
    api = chance.choice(["ixformer::infer", "ixformer_torch_ext"])
    share = chance.choice([0, 0.3, 0.7, 1])
    absent = [name for name in ("device", "aten") if chance.random() < 0.3]
    failures = {}
    for candidates in table.values():
        for name, rest in candidates.items():
            provider = name.split("_")[0]
            # A real library has one API, but for the odd stray function.
            if rest and chance.random() >= (share if api in rest else share / 10):
                failures[name] = (f"No {name}.", chance.choice(CAUSES))
            elif provider in absent:
                failures[name] = (f"No {provider}.", "")
    forced = {}
    for operator in chance.sample(list(table), chance.choice([0, 0, 1, 2])):
        provider = chance.choice(list(table[operator])).split("_")[0]
        reading = chance.choice(["", "", "", ":kv_heads", ":cache_rows"])
        forced[f"IXBRIDGE_PROVIDER_{operator.upper()}"] = provider + reading
    no_card = share == 0 and "device" in absent and chance.random() < 0.5
    return api, failures, forced, "No card." * no_card


def old_decisions(source, folder, api, failures, forced, no_card):
    variables = {"Ixformer_API": api.split("::")[-1], "IXB_TORCH_CARD_REASON": no_card, **forced}
    for name, (reason, cause) in failures.items():
        variables |= {f"IXB_{name}_REASON": reason, f"IXB_{name}_CAUSE": cause}
    settings = "\n".join(
        f'set({name} "{value}" CACHE STRING "")' for name, value in variables.items()
    )
    script = write(folder / "old.cmake", OLD_PICK.format(source=source, settings=settings))
    done = host.run(host.CMAKE, "-P", script, check=False)
    if done.returncode != 0:
        assert "IXBRIDGE_PROVIDER_" in done.stderr
        return None
    decisions = {}
    for operator, *fields in (line.split("|") for line in done.stderr.splitlines()):
        if len(fields) == 3:
            decisions[operator] = [*fields, {}]
        else:
            decisions[operator][3][fields[0]] = fields[1]
    return decisions


def new_decisions(folder, released, api, failures, forced, no_card):
    """On today's table, with the candidates that are not in the `released` one left out."""
    table = read_table(host.SOURCE)
    known = {name for candidates in released.values() for name in candidates}
    for name in (name for candidates in table.values() for name in candidates):
        sibling = re.sub("_(library|even_rows|matrix)$", "", name)
        if sibling in failures:
            failures = {**failures, name: failures[sibling]}
    facts = [
        ("table", host.SOURCE / "bridge/candidates.txt"),
        ("prefix", "IXBRIDGE_PROVIDER_"),
        ("namespace", api.split("::")[-1]),
        ("generated", folder),
        ("report-file", folder / "report.json"),
        *(("setting", *each) for each in forced.items()),
        *([("no-card", no_card)] if no_card else []),
    ]
    for name in (name for candidates in table.values() for name in candidates):
        facts.append(("unusable", name, *failures[name]) if name in failures else ("usable", name))
    write(folder / "facts", "".join("\t".join(map(str, fact)) + "\n" for fact in facts))
    planner = host.BUILD / "bin/ixbridge-plan"
    done = host.run(planner, "library", folder / "facts", folder / "new.cmake", check=False)
    if done.returncode != 0:
        assert "IXBRIDGE_PROVIDER_" in done.stderr
        return None
    result = dict(
        re.findall(r'^set\(IXB_(\w+) "(.*)"\)$', (folder / "new.cmake").read_text(), re.M)
    )

    def known_in(names):
        return ";".join(name for name in names.split(";") if name in known)

    return {
        operator: [
            *(known_in(result[f"{operator}_{field}"]) for field in ("COMPILED", "ROUTE", "PICK")),
            {each["provider"]: each["reason"] for each in entry["rejected"]},
        ]
        for operator, entry in json.loads((folder / "report.json").read_text())["ops"].items()
    }


def has_proven_beside_unproven(candidates, failures):
    """Here the release let an unproven candidate serve, which was a fault."""
    usable = [rest for name, rest in candidates.items() if rest and name not in failures]
    return len({"unproven" in rest for rest in usable}) == 2


def test_thousands_of_hosts(old_source, tmp_path):
    table = read_table(old_source)
    compared = refused = 0
    for seed in range(CASES):
        facts = invent_host(table, seed)
        before = old_decisions(old_source, tmp_path, *facts)
        now = new_decisions(tmp_path, table, *facts)
        if before is None or now is None:
            assert before is now, seed
            refused += 1
            continue
        for operator, decision in before.items():
            if not has_proven_beside_unproven(table[operator], facts[1]):
                assert now[operator] == decision, (seed, operator)
                compared += 1
    assert refused > CASES / 20 and compared > CASES * len(table) / 2


# Without a compiler, since the release's kernels need more of the runtime than the stand-ins have.
HOSTS = {
    "3.2.3": (standins.corex3, {}),
    "3.2.3 with holes": (standins.corex3, {"remove": ["paged_attention"], "change": ["rms_norm"]}),
    **{name: (standins.corex4, {"revision": name}) for name in standins.REVISIONS},
    "4.x with holes": (standins.corex4, {"remove": ["reshape_and_cache", "ixformer_linear"]}),
}


def released_part(now, before):
    """Today's operators and fields, cut down to those that the release had."""
    return {op: {field: now[op][field] for field in entry} for op, entry in before.items()}


def verdicts(ops):
    """Doctor's answer without its sentences, which are the planner's since 0.2.0."""
    for entry in ops.values():
        entry["next"] = bool(entry["next"])
        for loser in entry["rejected"]:
            loser["reason"] = loser["reason"].split(":")[0]
    return ops


def summary(build, left_out):
    """Its lines, without the version, the build folder and the columns' widths. The operators that
    are `left_out` take along the footnotes that they alone cite."""
    text = re.search(r"(?s)-- ixbridge [^\n]*\n(.*?as JSON)", build.output)[1]
    lines, cited = [], set()
    for line in text.replace(str(build.folder), "").splitlines():
        words = line.split()[1:]
        if words[0] not in left_out and (not words[0].startswith("[") or words[0] in cited):
            lines.append(words)
            cited.update(re.findall(r"\[\d+\]", line))
    return lines


def compiled_candidates(build, left_out):
    """The generated rows, up to the role. Traits have followed it since 0.2.0."""
    text = (build.folder / "generated/core/candidates.c").read_text()
    return [row for row in re.findall(r"\{OP_(\w+), (.*ROLE_\w+)", text) if row[0] not in left_out]


def prototypes(build):
    text = (build.folder / "generated/ixformer/prototypes.h").read_text()
    return re.findall(r"namespace (.*?;)", text.replace(" { namespace ", "::"))


@pytest.mark.parametrize("name", HOSTS)
def test_what_configure_and_doctor_say(name, old, new, tmp_path):
    make, variation = HOSTS[name]
    standin = make(compiler=False, **variation)
    builds, answers = [], []
    for release in (old, new):
        folder = tmp_path / release.build.parent.name
        settings = [*standin.cmake_args, f"-DIXBRIDGE_BRIDGECHECK={release.checker}"]
        builds.append(bridges.configure(folder, *settings, source=release.source, env=standin.env))
        doctor = ["doctor", "--json", "--corex", standin.link, "--python", standin.python]
        done = host.run(release.checker, *doctor, env=standin.env, check=False)
        answers.append(verdicts(json.loads(done.stdout)["ops"]))
    reports = [build.report["ops"] for build in builds]
    for before, now in (reports, answers):
        assert released_part(now, before) == before
    added = reports[1].keys() - reports[0].keys()
    for lines_of in (summary, compiled_candidates):
        before, now = (lines_of(build, added) for build in builds)
        assert before and before == now
    before, now = map(prototypes, builds)
    assert before and before == now[: len(before)]
