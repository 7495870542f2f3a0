"""Reading placement rules, as a configuration or a reply spells them."""

from ....formats.found import Found
from ....formats.placement import Rule
from ....formats.values import Value
from ....notation.phrases import counted

_DEEPEST = 20
_TAGS = ("namespace", "namespace.parentqueue")
_NEVER = Rule("")


def read_rules(rules: Value, found: Found) -> None:
    listed = [_rule(rule, found, 0) for rule in rules if rule.field("name").text() != "recovery"]
    found.placement.rules = listed
    if listed:
        found.report.read(f"{counted(len(listed), 'placement rule')}, for the workloads of this import only.")


def _rule(rule: Value, found: Found, depth: int) -> Rule:
    name = rule.field("name").required("name: tag").text().lower()
    if name not in ("provided", "tag", "fixed", "user"):
        raise rule.field("name").refuse("There is no such placement rule. Use provided, tag, fixed or user.")
    if depth > _DEEPEST:
        raise rule.refuse(f"It has more than {_DEEPEST} parents. Use fewer.")
    settings, chosen = rule.field("parameters") or rule, rule.field("filter")
    names_people = any(chosen.field(key) for key in ("users", "groups", "userList", "groupList", "userExp", "groupExp"))
    if names_people or name == "user":
        found.report.ignored("Who submits, in placement rules: a workload is from no user or group that they name.")
    if (kind := chosen.field("type").text()) != "deny" and kind.lower() == "deny":
        found.report.differs("YuniKorn takes a filter's type for allow unless it is deny in small letters.")
    if names_people != (kind == "deny"):
        return _NEVER
    parent = rule.field("parent", "parentRule")
    value = settings.field("value", "tagName", "queue").text()
    if name == "tag" and value and value.lower() not in _TAGS:
        found.report.differs("A tag rule never matches, because a pod's labels are not tags. Use namespace.", value)
    return Rule(name, value, settings.field("create").flag(), _rule(parent, found, depth + 1) if parent else None)
