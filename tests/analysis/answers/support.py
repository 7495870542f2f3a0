"""Small scenarios, and their answers as codes with counts."""

from engine import simulate
from engine.analysis.answers import Explainer
from engine.run import moment
from engine.scenario.checks.validation import from_data


def pool(name="p", cpu=4, **fields):
    return {"name": name, "resources": {"cpu": cpu}, **fields}


def job(name="j", count=1, cpu=1, **fields):
    return {"name": name, "count": count, "resources": {"cpu": cpu}, **fields}


def queue(path, guaranteed=None, most=None, **fields):
    limits = {"guaranteed": guaranteed and {"cpu": guaranteed}, "max": most and {"cpu": most}}
    return {"path": path, **limits, **fields}


def ray(version="v2", **fields):
    return {"kind": "ray", "version": version, **fields}


def run_of(*, pools, jobs=(), queues=(), bugs=(), **fields):
    """The jobs' queues need no listing."""
    listed = {each["path"]: each for each in [*(queue(job["queue"]) for job in jobs if "queue" in job), *queues]}
    scheduler = {"queues": list(listed.values()), "bugs": list(bugs), "race_chance": 1}
    scheduler |= fields.pop("scheduler", {})
    return simulate(from_data({"duration": "30m", "pools": pools, "jobs": list(jobs), "scheduler": scheduler} | fields))


def why(run, at, name="j", about="job"):
    return getattr(Explainer(run), about)(name, moment(at, run.scenario))


def codes(explanation, question):
    return {each.code: each.count for each in explanation.answers if each.question == question}


def text(explanation, code):
    return next(each.text for each in explanation.answers if each.code == code)
