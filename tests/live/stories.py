"""Recordings in which objects change as their real controllers change them. The tests give the times."""

import copy
from datetime import UTC, datetime

from engine.live.entries import key_of_document
from engine.live.trimming.trimmer import anonymiser
from tests.live.objects import BEGINNING, Canned, changed, node, pod_spec, thing

KUEUE, API = "kueue.x-k8s.io/", "kueue.x-k8s.io/v1beta2"
SPOT = {"key": "spot", "operator": "Equal", "value": "true", "effect": "NoSchedule"}
GATE = {"schedulingGates": [{"name": f"{KUEUE}admission"}]}
STARTUP, STOPPING = 2, 5


def stamp(seconds):
    return f"{datetime.fromtimestamp(BEGINNING / 1000 + int(seconds), UTC):%Y-%m-%dT%H:%M:%SZ}"


def with_spec(document, **spec):
    return document | {"spec": document["spec"] | spec}


def owned(document, *owners):
    references = [
        {key: each[key] for key in ("apiVersion", "kind")}
        | {key: each["metadata"][key] for key in ("name", "uid")}
        | {"controller": len(owners) == 1}
        for each in owners
    ]
    return changed(document, {"ownerReferences": references})


def template(cpu, labels=None, annotations=None, **spec):
    spec = pod_spec(cpu, terminationGracePeriodSeconds=STOPPING, **spec)
    return {"metadata": {"labels": labels or {}, "annotations": annotations or {}}, "spec": spec}


def pod_from(template, name, namespace, *owners):
    document = thing("Pod", name, namespace, **template["metadata"], spec=template["spec"], status={"phase": "Pending"})
    return owned(document, *owners) if owners else document


def admitted(template, flavor, role="main"):
    """With what Kueue adds at admission."""
    new = copy.deepcopy(template)
    new["metadata"].setdefault("labels", {}).update({f"{KUEUE}podset": role, f"{KUEUE}local-queue-name": "main"})
    new["spec"] |= {"nodeSelector": {"tier": flavor}, "tolerations": [SPOT] * (flavor == "spot")}
    new["spec"].pop("schedulingGates", None)
    return new


def pod_sets(sets):
    return [{"name": role, "count": count, "template": each} for role, (count, each) in sets.items()]


class Story:
    def __init__(self, *documents):
        self._changes, self._born = [], {}
        self.put(-3600, *documents)

    def put(self, at, *documents):
        for each in documents:
            born = self._born.setdefault(each["metadata"]["uid"], stamp(at))
            self._changes.append((at, changed(each, {"creationTimestamp": born}), False))

    def delete(self, at, *documents):
        self._changes += [(at, each, True) for each in documents]

    def delay(self, kind, seconds):
        """The watch of this kind is behind the others."""
        self._changes = [(at + seconds * (each["kind"] == kind), each, gone) for at, each, gone in self._changes]

    def write(self, path, end, since=0, *, anonymise=False):
        """The watch runs from `since`, which is 0s in the recording, until `end`."""
        changes, first = sorted(self._changes, key=lambda each: each[0]), {}
        for _, document, is_deleted in (each for each in changes if each[0] <= since):
            first[key_of_document(document)] = None if is_deleted else document
        names = anonymiser(b"secret") if anonymise else None
        canned = Canned(path, *filter(None, first.values()), names=names, since=since)
        for at, document, is_deleted in (each for each in changes if since < each[0] <= end):
            (canned.delete if is_deleted else canned.put)(at - since, document)
        return canned.close(end - since)

    def run_pod(self, pod, at, on, *, succeeds=None, stopped=None, condition=None):
        """From its binding to its end."""
        pod = changed(with_spec(pod, nodeName=on), startTime=stamp(at))
        self.put(at, pod)
        self.put(at + STARTUP, pod := changed(pod, phase="Running"))
        if succeeds:
            state = {"terminated": {"startedAt": stamp(at + STARTUP), "finishedAt": stamp(succeeds)}}
            self.put(succeeds, changed(pod, phase="Succeeded", containerStatuses=[{"state": state}]))
        elif stopped:
            deletion = {"deletionTimestamp": stamp(stopped + STOPPING), "deletionGracePeriodSeconds": STOPPING}
            self.put(stopped, pod := changed(pod, deletion, conditions=[condition] if condition else []))
            self.put(stopped + STOPPING, changed(pod, phase="Failed"))
            self.delete(stopped + STOPPING, pod)


class Workload:
    """Kueue's object, from its creation on. `sets` has each pod set's count and template."""

    def __init__(self, story, at, name, owners, sets, priority=0, annotations=None):
        self._story, self._conditions, self._sets = story, {}, sets
        self._namespace = owners[0]["metadata"]["namespace"]
        spec = {"queueName": "main", "priority": priority, "active": True, "podSets": pod_sets(sets)}
        self.document = owned(
            thing("Workload", name, self._namespace, API, annotations=annotations, spec=spec), *owners
        )
        story.put(at, self.document)

    def set(self, at, admission=..., **conditions):
        for kind, (status, reason, message) in conditions.items():
            own = {"type": kind, "status": status, "reason": reason, "message": message}
            self._conditions[kind] = own | {"lastTransitionTime": stamp(at)}
        self.document = changed(self.document, conditions=list(self._conditions.values()))
        if admission is not ...:
            self.document["status"]["admission"] = admission
        self._story.put(at, self.document)

    def wait(self, at):
        why = "couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor spot, 2 more needed"
        self.set(at, None, QuotaReserved=("False", "Pending", why))

    def admit(self, at, flavor):
        given = [{"name": role, "count": count, "flavors": {"cpu": flavor}} for role, (count, _) in self._sets.items()]
        reset = {kind: ("False", "QuotaReserved", "") for kind in ("Evicted", "Preempted") if kind in self._conditions}
        now = {kind: ("True", kind, "") for kind in ("QuotaReserved", "Admitted")}
        self.set(at, {"clusterQueue": self._namespace, "podSetAssignments": given}, **reset, **now)

    def preempt(self, at, by):
        why = f"Preempted to accommodate a workload (UID: uid-w, JobUID: uid-{by}) due to reclamation within the cohort"
        self.set(at, Evicted=("True", "Preempted", why), Preempted=("True", "InCohortReclamation", why))

    def finish(self, at):
        self.set(at, Finished=("True", "Succeeded", ""))


def kueue_cluster():
    """Teams red and blue each have 2 CPUs of two flavors, in one cohort. Each flavor has one node of 4 CPUs."""
    flavors = {"fixed": {}, "spot": {"tolerations": [SPOT]}}
    quotas = [{"name": name, "resources": [{"name": "cpu", "nominalQuota": 2}]} for name in flavors]
    spec = {
        "cohortName": "all",
        "namespaceSelector": {},
        "preemption": {"reclaimWithinCohort": "Any", "withinClusterQueue": "LowerPriority"},
        "resourceGroups": [{"coveredResources": ["cpu"], "flavors": quotas}],
    }
    taint = {key: SPOT[key] for key in ("key", "value", "effect")}
    return Story(
        node("fixed-1", labels={"tier": "fixed"}),
        node("spot-1", labels={"tier": "spot"}, taints=[taint]),
        thing("WorkloadPriorityClass", "high", api=API, value=100),
        *(
            thing("ResourceFlavor", name, api=API, spec={"nodeLabels": {"tier": name}, **own})
            for name, own in flavors.items()
        ),
        *(thing("ClusterQueue", team, api=API, spec=spec) for team in ("red", "blue")),
        *(thing("LocalQueue", "main", team, API, spec={"clusterQueue": team}) for team in ("red", "blue")),
    )


def kueue_job(story, name, team, at, pods, *turns, cpu="1"):
    """A turn is its admission's time, flavor and end, and the job that preempts it if one does."""
    own = template(cpu)
    spec = {"parallelism": pods, "completions": pods, "suspend": True, "template": own}
    job = thing("Job", name, team, "batch/v1", {f"{KUEUE}queue-name": "main"}, spec=spec)
    story.put(at, job)
    workload = Workload(story, at, f"job-{name}-1a2b3", [job], {"main": (pods, own)})
    if not turns or turns[0][0] > at:
        workload.wait(at)
    for turn, (start, flavor, end, *by) in enumerate(turns):
        workload.admit(start, flavor)
        story.put(start, running := with_spec(job, suspend=False, template=admitted(own, flavor)))
        story.put(start, running := changed(running, active=pods))
        if by:
            workload.preempt(end, *by)
            story.put(end, with_spec(running, suspend=True), job)
        for each in range(pods):
            story.put(start, pod := pod_from(admitted(own, flavor), f"{name}-{turn}x{each}", team, job))
            story.run_pod(pod, start, f"{flavor}-1", **{"stopped" if by else "succeeds": end})
        if by:
            workload.wait(end)
        elif end:
            story.put(
                end, changed(running, active=0, succeeded=pods, conditions=[{"type": "Complete", "status": "True"}])
            )
            workload.finish(end)


def kueue_pod(story, name, team, at, own, turn=None, owner=None):
    """A gated pod with a Workload of its own. Its one turn is like a Job's."""
    own = copy.deepcopy(own)
    own["metadata"]["labels"] |= {f"{KUEUE}queue-name": "main", f"{KUEUE}managed": "true"}
    own["spec"] |= GATE
    story.put(at, pod := pod_from(own, name, team, *filter(None, [owner])))
    workload = Workload(story, at, f"pod-{name}-1a2b3", [pod], {"main": (1, own)})
    if not turn or turn[0] > at:
        workload.wait(at)
    if turn:
        start, flavor, end, *by = turn
        workload.admit(start, flavor)
        story.put(start, pod := pod_from(admitted(own, flavor), name, team, *filter(None, [owner])))
        if by:
            workload.preempt(end, *by)
        story.run_pod(pod, start, f"{flavor}-1", **{"stopped" if by else "succeeds": end})
        if by:
            story.delete(end + STOPPING, workload.document)
        elif end:
            workload.finish(end)


def ray_job(story, name, team, at, *turns):
    """A head and two workers of 1 CPU, and a submitter that comes once they are ready, after 20s."""
    roles = {
        "head": (1, template("1", restartPolicy="Always")),
        "workers": (2, template("1", restartPolicy="Always")),
        "submitter": (1, template("600m")),
    }

    def spec_of(templates):
        group = {"groupName": "workers", "replicas": 2, "minReplicas": 2, "maxReplicas": 2}
        cluster = {"headGroupSpec": {"template": templates["head"]}, "rayVersion": "2.50.0"}
        cluster["workerGroupSpecs"] = [group | {"template": templates["workers"]}]
        own = {"submissionMode": "K8sJobMode", "shutdownAfterJobFinishes": True}
        return own | {"rayClusterSpec": cluster, "submitterPodTemplate": templates["submitter"]}

    spec = spec_of({role: each for role, (_, each) in roles.items()}) | {"suspend": True}
    job = thing("RayJob", name, team, "ray.io/v1", {f"{KUEUE}queue-name": "main"}, spec=spec)
    story.put(at, job := changed(job, jobDeploymentStatus="Suspended"))
    workload = Workload(story, at, f"rayjob-{name}-1a2b3", [job], roles)
    if not turns or turns[0][0] > at:
        workload.wait(at)
    for turn, (start, flavor, end, *by) in enumerate(turns):
        workload.admit(start, flavor)
        templates, title = {role: admitted(each, flavor, role) for role, (_, each) in roles.items()}, f"{name}-c{turn}"
        running = changed(job | {"spec": spec_of(templates)}, jobDeploymentStatus="Initializing", rayClusterName=title)
        labels = job["metadata"]["labels"]
        cluster = owned(
            thing("RayCluster", title, team, "ray.io/v1", labels, spec=running["spec"]["rayClusterSpec"]), job
        )
        submitter = thing("Job", name, team, "batch/v1", spec={"template": templates["submitter"], "backoffLimit": 2})
        submitter = owned(changed(submitter, {"uid": f"uid-submitter-{title}"}), job)
        story.put(start, running, cluster)
        running = changed(running, jobDeploymentStatus="Running", rayClusterStatus={"state": "ready"})
        story.put(start + 20, changed(cluster, state="ready"), changed(submitter, active=1), running)
        if by:
            workload.preempt(end, *by)
            story.put(end, job)
            story.delete(end, cluster, submitter)
        story.put(start + 20, pod := pod_from(templates["submitter"], f"{title}-submit", team, submitter))
        story.run_pod(pod, start + 20, f"{flavor}-1", **{"stopped" if by else "succeeds": end})
        if end and not by:
            story.put(end, changed(submitter, succeeded=1, conditions=[{"type": "Complete", "status": "True"}]))
            story.put(end, changed(running, jobDeploymentStatus="Complete", jobStatus="SUCCEEDED"))
            workload.finish(end)
            story.delete(end, cluster)
        for number, role in enumerate(("head", "workers", "workers")):
            pod = pod_from(templates[role], f"{title}-{role}-{number}", team, cluster)
            kind = {"ray.io/node-type": role.removesuffix("s"), "ray.io/group": role.replace("head", "headgroup")}
            story.put(
                start, pod := changed(pod, {"labels": pod["metadata"]["labels"] | kind | {"ray.io/cluster": title}})
            )
            story.run_pod(pod, start, f"{flavor}-1", stopped=end)
        if by:
            workload.wait(end)


def elastic_ray_cluster(story, name, team, at, *sizes):
    """A head in flavor fixed. A size is when it is wanted, when it is admitted, and its number of workers."""
    own, elastic = template("1", restartPolicy="Always"), {f"{KUEUE}elastic-job": "true"}
    group = {"groupName": "workers", "minReplicas": 0, "maxReplicas": 9, "template": own}
    cluster = thing("RayCluster", name, team, "ray.io/v1", {f"{KUEUE}queue-name": "main"}, None, elastic, spec={})
    last, workers = None, []

    def pod(title, role, wanted, start):
        labels = {"ray.io/node-type": role.removesuffix("s"), "ray.io/group": role, f"{KUEUE}podset": role}
        document = changed(pod_from(admitted(own, "fixed", role), f"{name}-{title}", team, cluster), {"labels": labels})
        story.put(wanted, with_spec(document, schedulingGates=[{"name": f"{KUEUE}elastic-job"}]))
        return document, start

    for number, (wanted, start, size) in enumerate(((at, at, sizes[0]), *sizes[1:])):
        spec = {"headGroupSpec": {"template": own}, "workerGroupSpecs": [group | {"replicas": size}]}
        story.put(wanted, changed(with_spec(cluster, **spec, enableInTreeAutoscaling=True), state="ready"))
        sets = {"head": (1, own), "workers": (size, own)}
        if size < len(workers):
            last.document = with_spec(last.document, podSets=pod_sets(sets))
            story.put(wanted, last.document)
            while size < len(workers):
                story.run_pod(*workers.pop(), "fixed-1", stopped=wanted)
            continue
        replaces = {f"{KUEUE}workload-slice-replacement-for": f"{team}/{name}-{number - 1}"} if last else {}
        new = Workload(story, wanted, f"{name}-{number}", [cluster], sets, annotations=elastic | replaces)
        new.wait(wanted)
        new.admit(start, "fixed")
        if last:
            last.set(start, Finished=("True", "WorkloadSliceReplaced", ""))
        else:
            story.run_pod(*pod("head", "head", wanted, start), "fixed-1")
        last = new
        workers += [pod(f"{number}x{each}", "workers", wanted, start) for each in range(size - len(workers))]
    for each in workers:
        story.run_pod(*each, "fixed-1")
