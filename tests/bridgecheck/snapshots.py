"""Holds an answer that a snapshot gives against the answer of its host."""

import json

# What only a running host can tell, and the note that says so. A snapshot holds no packages.
HOST_ONLY = {("load-failed", "noexec"), ("skipped", "snapshot"), ("skipped", "package")}


def as_on_host(answer, root):
    """The answer with the snapshot's folder taken out of its paths."""
    answer = json.loads(json.dumps(answer).replace(json.dumps(str(root))[1:-1], ""))
    answer.pop("passed_over", None)  # a snapshot holds no other files
    answer["findings"] = [
        {key: value for key, value in finding.items() if key not in ("id", "met_by")}
        for finding in answer["findings"]
        if (finding["code"], finding["cause"]) not in HOST_ONLY
    ]
    return answer
