"""Names as a recording spells them: as they are, or replaced.

A name is replaced word by word, so that team-a-web-7d9f is still a pod of team-a-web, and root.org.team-a is still
below root.org. The same word gives the same replacement in every name, label, selector and message.
"""

import hmac
import re
from collections.abc import Collection
from functools import lru_cache
from string import ascii_lowercase

_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"[\w/.-]*\w")
_SMALL_NUMBER = re.compile(r"-?\d{1,6}")
"""A label's value that a selector may compare with Gt or Lt."""
_FIGURE = re.compile(r"\d{1,9}(?:[./]\d{1,9})?(?:[KMGTP]i?|[kms])?")
_PATTERN_SYNTAX = re.compile(r"(\\.|\[[^\]]*\]|\{[\d,]*\}|\(\?[a-zA-Z]*)")
_OWN_RESOURCE = re.compile(r"(?i)v?cpu|vcore|memory|[gt]pu|pods|(?:ephemeral-)?storage|hugepages-\w+")
_LETTERS = 7

_PUBLIC_DOMAINS = ("kubernetes.io", "beta.kubernetes.io", "k8s.io", "sigs.k8s.io", "x-k8s.io", "eksctl.io")
_MAKERS_DOMAINS = ("nvidia.com", "amd.com", "intel.com")
_OPEN_TO_USERS = ("node.kubernetes.io", "node-role.kubernetes.io", "node-restriction.kubernetes.io")
_CLOUD_DOMAINS = ("amazonaws.com", "amazon.com", "google.com", "gke.io", "azure.com")
_KUBERNETES_WORDS = """
    default kube system public root true false node cluster critical scheduler kubernetes io role restriction control
    plane master driver executor criticaladdonsonly spot on demand ephemeral storage cpu memory gpu pod pods
    a accommodate affinity all allocate already an and anti any are available be because been bind blocked bound by
    cannot claim claims conflict constraints could deallocate declared didn do does due eligible error exceed existing
    failed filter fit for found free from gated gates had has have helpful higher immediate in incoming insufficient is
    it label many match max missing never new no nodes nominated not of one or persistent persistentvolumeclaim
    persistentvolumeclaims plugin plugins policy ports preempting preemption preemptionpolicy prefilter priority ready
    requested required result rules running s satisfy schedule schedulable scheduling selector set spread still t taint
    taints terminating that the this to tolerate too topology unbound unschedulable untolerated victims volume waiting
    was were with zone cloudprovider disk network out pid pressure service shutdown uninitialized unreachable
    unavailable
"""
"""The words that the model gives a meaning, and those of the scheduler's messages. They say nothing of a cluster."""


class Names:
    """Leaves every name as it is."""

    def name(self, text: str) -> str:
        return text

    def key(self, text: str) -> str:
        """The key of a label or a taint."""
        return text

    def value(self, key: str, text: str) -> str:
        return text

    def resource(self, text: str) -> str:
        return text

    def message(self, text: str) -> str:
        return text

    def pattern(self, text: str) -> str:
        """A regular expression that is matched against names."""
        return text

    def address(self, text: str) -> str:
        return text


class Anonymiser(Names):
    def __init__(
        self, secret: bytes, *, words: str, domains: Collection[str], keys: Collection[str], facts: tuple[str, ...]
    ) -> None:
        """`words` and `keys` stay, as do keys under `domains`, and the values of keys that begin with `facts`."""
        self._secret, self._keys, self._facts = secret, keys, facts
        self._words = {*_KUBERNETES_WORDS.split(), *words.split()}
        self._domains = {*_PUBLIC_DOMAINS, *_MAKERS_DOMAINS, *_CLOUD_DOMAINS, *domains}
        self._replaced = lru_cache(maxsize=10_000)(self._replacement)

    def _replacement(self, word: str) -> str:
        """It keeps the case of the letters, since labels tell cases apart and queue names do not."""
        if word.lower() in self._words:
            return word
        digest = hmac.digest(self._secret, word.lower().encode(), "sha256")[:_LETTERS]
        letters = (ascii_lowercase[byte % 26] for byte in digest)
        return "".join(each.upper() if word[at : at + 1].isupper() else each for at, each in enumerate(letters))

    def _words_replaced(self, text: str) -> str:
        return _WORD.sub(lambda word: self._replaced(word[0]), text)

    def name(self, text: str) -> str:
        return text if _SMALL_NUMBER.fullmatch(text) else self._words_replaced(text)

    def key(self, text: str) -> str:
        """A deeper domain holds somebody's name, as a storage class's quota and a cloud's hosts do."""
        domain, slash, rest = text.partition("/")
        is_public = slash and "/" not in rest and not self._domains.isdisjoint((domain, domain.partition(".")[2]))
        is_chosen_by_users = domain.endswith(_OPEN_TO_USERS)
        return text if text in self._keys or (is_public and not is_chosen_by_users) else self.name(text)

    def value(self, key: str, text: str) -> str:
        return text if key.startswith(self._facts) else self.name(text)

    def resource(self, text: str) -> str:
        prefix = next((each for each in ("requests.", "limits.", "count/") if text.startswith(each)), "")
        name = text.removeprefix(prefix)
        is_own = _OWN_RESOURCE.fullmatch(name) or name.startswith("attachable-volumes-")
        return prefix + (name if is_own else self.key(name))

    def message(self, text: str) -> str:
        """Every word is taken for a name unless it is known, so a name that no object has is replaced too."""
        return _TOKEN.sub(lambda token: token[0] if _FIGURE.fullmatch(token[0]) else self.resource(token[0]), text)

    def pattern(self, text: str) -> str:
        parts = enumerate(_PATTERN_SYNTAX.split(text))
        return "".join(part if at % 2 else self._words_replaced(part) for at, part in parts)

    def address(self, text: str) -> str:
        digest = hmac.digest(self._secret, text.encode(), "sha256")
        return text if text in ("", "0.0.0.0") else f"10.{digest[0]}.{digest[1]}.{digest[2]}"
