"""YuniKorn's cycle written rule by rule, with no index, cache or skipped retry, to hold the fast model against.

It recounts everything for every ask. Gangs, quota preemption and marks are left out.
"""

import math
from collections import Counter

from engine.simulation.causes import Cause
from engine.simulation.decisions import Place, Preempt, Reserve
from engine.simulation.state import NodeState
from engine.simulation.vectors import fits
from engine.systems.yunikorn.policy.queue_tree import QueueTree


def held(asks):
    total = Counter()
    for ask in asks:
        total.update(amounts(ask))
    return total


def amounts(ask):
    return {index: ask.shape.amounts[index] for index in ask.shape.named}


def within(asked, limit):
    return all(amount <= limit[index] for index, amount in asked.items() if index in limit)


class PlainYuniKorn:
    def __init__(self, cluster):
        self.cluster, self.listener = cluster, self
        self.tree = QueueTree(cluster.scenario.queue_tree(), cluster.space)  # For its parsed settings only.
        self.applications, self.counted = [], set()
        self.reserved, self.last_attempt, self.spent = {}, {}, set()

    def application_submitted(self, application):
        self.applications.append(application)
        return []

    def ask_placed(self, ask):
        self.reserved.pop(ask, None)
        self.counted.add(ask.application)

    def ask_ended(self, ask):
        self.reserved.pop(ask, None)
        self.counted &= {each.application for each in self.asks()}

    def node_changed(self, node):
        self.reserved = {ask: each for ask, each in self.reserved.items() if each is not node}

    def queue_changed(self, queue, now):
        self.tree.queues[queue.path].set_limits(queue)

    def asks_pending(self, asks):
        pass

    def ask_leaving(self, ask):
        pass

    def next_wake(self, now):
        timers = []
        for ask in self.pending(self.tree.root):
            timers += [ask.created_at + 2001, ask.created_at + self.leaf(ask).properties.preemption_delay]
            timers.append(self.last_attempt.get(ask, -math.inf) + 15_000)
        return min((time for time in timers if time > now), default=None)

    def leaf(self, ask):
        return self.tree.queues[ask.application.queue]

    def asks(self):
        return [ask for job in self.cluster.jobs.values() for ask in job.asks]

    def pending(self, queue):
        return [ask for ask in self.asks() if not ask.node and queue in self.leaf(ask).lineage]

    def running(self, queue):
        return [ask for ask in self.asks() if ask.node and queue in self.leaf(ask).lineage]

    def max(self, queue):
        if queue.parent:
            return queue.max
        ready = [node.pool.capacity for node in self.cluster.nodes() if node.state is not NodeState.BOOTING]
        return {index: sum(column) for index, column in enumerate(zip(*ready, strict=True)) if sum(column)}

    def has_headroom(self, ask):
        return all(
            within(amounts(ask), {index: most - held(self.running(queue))[index] for index, most in limit.items()})
            for queue in self.leaf(ask).lineage
            for limit in [self.max(queue)]
        )

    def priority(self, queue):
        if queue.properties.priority_fence:
            return queue.properties.priority_offset
        inner = [self.priority(child) for child in queue.children if self.pending(child)]
        return queue.properties.priority_offset + max(inner or [ask.job.spec.priority for ask in self.pending(queue)])

    def share(self, queue):
        shares = [0]
        for index, used in held(self.running(queue)).items():
            base = next(each[index] for each in [queue.guaranteed, *map(self.max, queue.lineage)] if index in each)
            shares.append(used / base if base else 1)
        return max(shares)

    def leaves(self, queue):
        def order(child):
            keys = [-self.priority(child), self.share(child)]
            return [*(keys if queue.properties.priority_first else keys[::-1]), -held(self.pending(child)).total()]

        children = sorted(filter(self.pending, queue.children), key=order)
        return [queue] if queue.is_leaf else [leaf for child in children for leaf in self.leaves(child)]

    def asks_in_order(self, leaf):
        def order(ask):
            application = ask.application
            age = self.applications.index(application)
            used = held(each for each in self.running(leaf) if each.application is application)
            raw = [10 if name == "cpu" else 10_000 for name in self.cluster.space.names]
            usage = sorted((used[i] / (leaf.guaranteed.get(i) or raw[i]) for i in range(len(raw))), reverse=True)
            priority = max(each.job.spec.priority for each in self.pending(leaf) if each.application is application)
            keys = [-priority, usage if leaf.properties.sorts_fair else age]
            return [*(keys if leaf.properties.priority_first else keys[::-1]), age, -ask.job.spec.priority, ask.id]

        full = any(
            0 < queue.max_applications <= sum(queue in self.tree.queues[each.queue].lineage for each in self.counted)
            for queue in leaf.lineage
        )
        return sorted((ask for ask in self.pending(leaf) if ask.application in self.counted or not full), key=order)

    def open_nodes(self, ask):
        def usage(node):
            scored = [self.cluster.space.index.get(name) for name in ("cpu", "memory")]
            capacity = node.pool.capacity
            used = [1 - node.free[i] / capacity[i] for i in scored if i is not None and capacity[i]]
            return sum(used) / (len(used) or 1) * (1 if self.cluster.scenario.scheduler.node_sort == "fair" else -1)

        nodes = [
            node for node in self.cluster.nodes() if node.state is NodeState.READY and node.pool in ask.shape.pools
        ]
        return sorted((node for node in nodes if node not in self.reserved.values()), key=usage)

    def with_room(self, ask):
        return next((node for node in self.open_nodes(ask) if fits(ask.shape.amounts, node.free)), None)

    def decide(self, now):
        for leaf in self.leaves(self.tree.root):
            asks = [ask for ask in self.reserved if self.leaf(ask) is leaf and self.has_headroom(ask)]
            homes = [(ask, self.reserved[ask]) for ask in asks if fits(ask.shape.amounts, self.reserved[ask].free)]
            for ask, node in homes + [(ask, self.with_room(ask)) for ask in asks]:
                if node:
                    return [Place(ask, node, Cause())]
        attempts_before = None
        while attempts_before != self.last_attempt:
            attempts_before = dict(self.last_attempt)
            for leaf in self.leaves(self.tree.root):
                if decided := self.walk(leaf, now):
                    return decided
        return []

    def walk(self, leaf, now):
        attempts = 10
        for ask in self.asks_in_order(leaf):
            if self.has_headroom(ask):
                if node := self.with_room(ask):
                    return [Place(ask, node, Cause())]
                if now - ask.created_at > 2000 and ask not in self.reserved and (nodes := self.open_nodes(ask)):
                    return [self.reserve(ask, min(nodes, key=lambda node, ask=ask: score(ask, node)))]
            waited = now >= max(
                ask.created_at + leaf.properties.preemption_delay, self.last_attempt.get(ask, -math.inf) + 15_000
            )
            if attempts and waited and ask.job.spec.can_preempt and ask not in self.spent:
                attempts -= 1
                self.last_attempt[ask] = now
                if found := PlainPreemption(self, ask).attempt():
                    self.spent.add(ask)
                    return [self.reserve(ask, found[0]), *(Preempt(victim, ask, Cause()) for victim in found[1])]
        return []

    def reserve(self, ask, node):
        self.reserved.pop(ask, None)
        self.reserved[ask] = node
        self.counted.add(ask.application)
        return Reserve(ask, node, Cause())


def score(ask, node):
    return sum(max(0, (free - asked) / free) for asked, free in zip(ask.shape.amounts, node.free, strict=True) if free)


class PlainPreemption:
    def __init__(self, scheduler, ask):
        self.scheduler, self.ask, self.asker = scheduler, ask, scheduler.leaf(ask)
        self.start_again()

    def start_again(self):
        queues = self.scheduler.tree.queues.values()
        self.used = {queue: held(a for a in self.scheduler.running(queue) if not a.leaving) for queue in queues}

    def move(self, leaf, ask, sign):
        for queue in leaf.lineage:
            self.used[queue].update({index: sign * amount for index, amount in amounts(ask).items()})

    def left(self, queue):
        """Empty stands for nothing."""
        if queue is None:
            return {}
        own = {index: amount - self.used[queue][index] for index, amount in queue.guaranteed.items()}
        if own and queue is self.asker:
            return own
        if own and self.asker.guaranteed and queue in self.asker.lineage:
            return {}
        above = self.left(queue.parent)
        return {index: min(own.get(index, math.inf), above.get(index, math.inf)) for index in own | above}

    def negative(self, queue):
        return any(amount < 0 for index, amount in self.left(queue).items() if index in amounts(self.ask))

    def over(self, victim):
        leaf = self.scheduler.leaf(victim)
        return not self.left(leaf) or self.negative(leaf)

    def passes_priority(self, victim):
        lineage, priority = self.scheduler.leaf(victim).lineage, self.ask.job.spec.priority
        for queue in self.asker.lineage:
            if queue not in lineage:
                priority = queue.properties.priority_offset + (0 if queue.properties.priority_fence else priority)
        fenced = False
        for queue in reversed([queue for queue in lineage if queue not in self.asker.lineage]):
            if queue.properties.priority_fence and queue.properties.priority_offset > priority:
                return False
            fenced = fenced or queue.properties.priority_fence
            priority -= 0 if queue.properties.priority_fence else queue.properties.priority_offset
        return fenced or victim.job.spec.priority <= priority

    def candidates(self):
        scheduler = self.scheduler
        scope = next(
            queue
            for queue in self.asker.lineage
            if not queue.parent
            or queue.properties.preemption_policy == "fence"
            or (queue.max and Counter(queue.max) == held(scheduler.running(queue)))
        )
        found = [
            victim
            for victim in scheduler.running(scope)
            if (leaf := scheduler.leaf(victim)) is not self.asker
            and leaf.properties.preemption_policy != "disabled"
            and min(self.left(leaf).values(), default=-1) < 0
            and amounts(victim).keys() & amounts(self.ask).keys()
            and not victim.leaving
            and self.passes_priority(victim)
        ]
        return sorted(found, key=lambda victim: (not victim.job.spec.preemptible, -victim.id))

    def entitled(self, candidates):
        if not self.left(self.asker) or within(amounts(self.ask), self.left(self.asker)):
            return bool(self.left(self.asker))
        self.move(self.asker, self.ask, 1)
        for victim in candidates:
            self.move(self.scheduler.leaf(victim), victim, -1)
        return not self.negative(self.asker)

    def victims_on(self, node, candidates):
        self.start_again()
        free, victims = list(node.free), []
        for victim in candidates:
            if fits(self.ask.shape.amounts, free) or not self.over(victim):
                continue
            self.move(self.scheduler.leaf(victim), victim, -1)
            if not within(amounts(victim), self.left(self.asker)):
                return None
            if any(free[index] < self.ask.shape.amounts[index] for index in amounts(victim)):
                victims.append(victim)
                self.move(self.asker, victim, 1)
                free = [room + freed for room, freed in zip(free, victim.shape.amounts, strict=True)]
            else:
                self.move(self.scheduler.leaf(victim), victim, 1)
        return victims if fits(self.ask.shape.amounts, free) else None

    def further_victims(self, victims, candidates):
        self.start_again()
        for victim in victims:
            self.move(self.scheduler.leaf(victim), victim, -1)
        further = []
        for victim in candidates:
            if victim in victims or not self.over(victim):
                continue
            self.move(self.scheduler.leaf(victim), victim, -1)
            can_take = within(amounts(victim), self.left(self.asker))
            if can_take and amounts(victim).keys() & self.left(self.asker).keys():
                further.append(victim)
                self.move(self.asker, victim, 1)
                continue
            self.move(self.scheduler.leaf(victim), victim, 1)
            if not can_take:
                break
        return None if further and self.negative(self.asker) else further

    def attempt(self):
        scheduler, ask, candidates = self.scheduler, self.ask, self.candidates()
        if not self.entitled(candidates):
            return None
        offers = []
        for node in filter(None, [*scheduler.open_nodes(ask), scheduler.reserved.get(ask)]):
            here = [victim for victim in candidates if victim.node is node]
            if (victims := self.victims_on(node, here)) is not None:
                protected = any(not victim.job.spec.preemptible for victim in here[: len(victims)])
                offers.append((not here, protected, len(victims), node.order, node, victims))
        if not offers:
            return None
        *_, node, victims = min(offers)
        if (further := self.further_victims(victims, candidates)) is None:
            return None
        listed = [each for each in victims + further if each.node is node or fits(ask.shape.amounts, node.free)]
        for count in range(1, len(listed) + 1):
            total = held(listed[:count])
            gaps = [total[index] - amount for index, amount in amounts(ask).items() if index in total]
            if gaps and (max(gaps) > 0 or not any(gaps)):
                return node, listed[:count]
        return None
