"""Times launches one at a time, and each distinct one once. docs/programs.md has the rules."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from warpsim.core._native import SECTOR_BYTES, Contents, Touch
from warpsim.core.tables import Machine
from warpsim.devices import Device
from warpsim.gpu import whole
from warpsim.gpu.budget import INSTRUCTIONS_PER_CHECK
from warpsim.gpu.checks import check_launch
from warpsim.gpu.commands import Check, KernelLaunch, Transfer
from warpsim.gpu.exact import ExactRun
from warpsim.gpu.launch_by_launch.history import History
from warpsim.gpu.launch_by_launch.l2 import RememberedL2
from warpsim.gpu.measurements import Measurements, Sightings
from warpsim.gpu.memory import Allocation
from warpsim.gpu.power import Load, SpareEnergy
from warpsim.gpu.sampling.dispatch import Dispatcher
from warpsim.gpu.sampling.l2 import Residency, tags_for
from warpsim.gpu.sampling.launch import SampledLaunch
from warpsim.gpu.sampling.profile import GridProfile, profile_grid
from warpsim.gpu.values import Store, Version, guesses_among
from warpsim.schedule import Batch, EntryTiming
from warpsim.spec import Options

# In warp instructions that the simulator executes, of which a simulation counts the first at least.
# Every distinct launch is simulated until the second is spent. After that a kernel's launches are,
# whenever their number has grown by the factor, until the kernel has had the third.
_COST_OF_A_SIMULATION, _FREE_BUDGET, _KERNEL_BUDGET, _GROWTH = 200_000, 40_000_000, 60_000_000, 1.5
_MOST_PROFILES, _MOST_CHECKED_LAUNCHES = 256, 8
# Once a profile has been timed on so many states of L2, those are rounded to this step.
_RESIDENCY_STEPS = ((12, 1 / 2), (4, 1 / 16))


@dataclass(eq=False)
class LaunchTime:
    """One simulation of a launch that has the GPU to itself."""

    measurements: Measurements
    cost: float  # of computing its values, in warp instructions
    load: Load
    clock_mhz: float  # that the power limit allows
    link_slowdown: float  # from the link to the host
    _by_spare_w: dict[int, "LaunchTime"] = field(default_factory=dict, init=False)

    @cached_property
    def slowdown(self) -> float:
        return max(self.load.slowdown(self.clock_mhz), self.link_slowdown)

    @property
    def is_link_bound(self) -> bool:
        return self.link_slowdown > self.load.slowdown(self.clock_mhz)

    @cached_property
    def power_w(self) -> float:
        return self.load.power_w(self.clock_mhz)

    def with_spare(self, spare_w: int) -> "LaunchTime":
        """At the clock that so much more power allows. There is one for each clock."""
        if not spare_w or self.clock_mhz == self.load.device.clock_mhz:
            return self
        if spare_w not in self._by_spare_w:
            clock_mhz = self.load.sustained_mhz(spare_w)
            same = (one for one in (self, *self._by_spare_w.values()) if one.clock_mhz == clock_mhz)
            self._by_spare_w[spare_w] = next(same, None) or replace(self, clock_mhz=clock_mhz)
        return self._by_spare_w[spare_w]

    @cached_property
    def timing(self) -> EntryTiming:
        timing = self.measurements.timeline.entries[0]
        assert timing
        return timing

    @property
    def launch(self) -> KernelLaunch:
        return self.measurements.launches[0].launch


class Timed(NamedTuple):
    time: LaunchTime
    scale: float = 1  # for its cycles
    is_estimated: bool = False  # `time` is that of another launch, which may differ
    needed: Mapping[Allocation, Version] = {}  # what its branches and addresses read

    @property
    def cycles(self) -> float:
        """Of the device's own clock."""
        return self.time.timing.cycles * self.time.slowdown * self.scale


@dataclass(eq=False)
class _Profile:
    grid: GridProfile
    versions: Mapping[Allocation, Version]
    checked: list[Sightings]
    times: dict[Residency, LaunchTime] = field(default_factory=dict)


class LaunchTimer:
    def __init__(self, device: Device, options: Options, machine: Machine, check: Check) -> None:
        self._device, self._options, self._machine, self._check = device, options, machine, check
        self._l2 = RememberedL2(machine, options.cache)
        self._profiles: dict[Hashable, _Profile] = {}  # the latest last
        self._histories: dict[int, History[LaunchTime]] = defaultdict(History)
        self._settled: dict[KernelLaunch, tuple[_Profile, Mapping[Allocation, Version]]] = {}
        self._spent = 0
        limit_w = None if device.is_clock_locked else device.power_limit_w
        self._energy = SpareEnergy(limit_w) if limit_w else None

    def transfer(self, transfer: Transfer) -> float:
        """The cycles that L2 and DRAM need for it."""
        return self._l2.transfer(transfer)

    def launch(self, launch: KernelLaunch, store: Store, estimates: bool | None) -> Timed:
        """`store` is as it starts. Unless `estimates` says whether to, the budgets decide."""
        timed, clock_mhz = self._alone(launch, store, estimates), self._device.clock_mhz
        if self._energy:
            time = timed.time.with_spare(self._energy.spare_w(timed.cycles / clock_mhz))
            timed = timed if time is timed.time else timed._replace(time=time)
            self._energy.add(time.power_w, timed.cycles / clock_mhz)
        return timed

    def _alone(self, launch: KernelLaunch, store: Store, estimates: bool | None) -> Timed:
        history = self._histories[id(launch.compiled)]
        history.calls += 1
        if not estimates and (timed := self._as_before(launch, store)):
            return timed
        if estimates and (estimate := self._estimate(launch, history)):
            return estimate
        needs = launch.needs(launch.own_values)
        if estimates is None and not self._is_known(launch, needs, store):
            is_due = history.calls >= history.due_calls and history.spent < _KERNEL_BUDGET
            is_affordable = self._spent < _FREE_BUDGET or is_due or history.has_new_sizes(launch)
            # An earlier launch on true values is a better guide than this one on a guess.
            is_worth_it = is_affordable and not any(
                one.guess for one in store.computed(needs).values()
            )
            if not is_worth_it and (estimate := self._estimate(launch, history)):
                return estimate
        return self._simulated(launch, store, store.computed(needs), history)

    def _as_before(self, launch: KernelLaunch, store: Store) -> Timed | None:
        """A short way to what `_simulated` gives while none of the values that it needs change."""
        profile, versions = self._settled.get(launch, (None, {}))
        if not profile or any(store.version(one) is not was for one, was in versions.items()):
            return None
        return Timed(self._on_l2(launch, profile), needed=versions)

    def _is_known(self, launch: KernelLaunch, needs: list[Allocation], store: Store) -> bool:
        contents = store.at_hand(needs)
        return len(contents) == len(needs) and _key(launch, contents) in self._profiles

    def _estimate(self, launch: KernelLaunch, history: History[LaunchTime]) -> Timed | None:
        if not (nearest := history.nearest(launch)):
            return None
        grid, time = nearest
        self._l2.launch(grid.launch, grid)
        waves = [one.entry.block_count / one.shape.wave for one in (launch, grid.launch)]
        return Timed(time, waves[0] / waves[1], is_estimated=True)

    def _simulated(
        self,
        launch: KernelLaunch,
        store: Store,
        versions: Mapping[Allocation, Version],
        history: History[LaunchTime],
    ) -> Timed:
        contents = {one: version.contents for one, version in versions.items() if version.contents}
        key = _key(launch, contents)
        profile = self._profiles.pop(key, None) or self._profile(launch, store, versions, history)
        self._profiles[key] = profile
        if len(self._profiles) > _MOST_PROFILES:
            del self._profiles[next(iter(self._profiles))]
        if len(self._settled) == _MOST_PROFILES:
            self._settled.clear()
        self._settled[launch] = profile, versions
        return Timed(self._on_l2(launch, profile), needed=versions)

    def _on_l2(self, launch: KernelLaunch, profile: _Profile) -> LaunchTime:
        residency = self._l2.launch(launch, profile.grid)
        if residency not in profile.times:
            residency = _rounded(residency, len(profile.times))
        if residency not in profile.times:
            before = self._spent
            profile.times[residency] = self._time(profile, residency)
            self._histories[id(launch.compiled)].spent += self._spent - before
        time = profile.times[residency]
        self._histories[id(launch.compiled)].add(launch, profile.grid, time)
        return time

    def _profile(
        self,
        launch: KernelLaunch,
        store: Store,
        versions: Mapping[Allocation, Version],
        history: History[LaunchTime],
    ) -> _Profile:
        history.profiles += 1
        before = self._spent
        history.due_calls = _GROWTH * history.calls
        contents, level = store.at_hand(versions), self._options.check
        contended, seed = launch.polled_by_its_blocks(), self._options.seed
        grid = profile_grid(launch, contents, contended, self._machine, seed, self._counted)
        history.spent += self._spent - before
        checked = []
        if level == "all" or (level == "sampled" and history.profiles <= _MOST_CHECKED_LAUNCHES):
            checked = check_launch(launch, store.at_hand, level == "all", self._check)
        return _Profile(grid, versions, checked)

    def _time(self, profile: _Profile, residency: Residency) -> LaunchTime:
        grid, machine = profile.grid, self._machine
        launch = grid.launch
        alone = replace(launch.entry, at_us=None, after=())
        batch, commands = Batch(self._device, self._options, [alone], {}), {0: launch}

        def run(check: Check) -> Measurements | None:
            exact = ExactRun(batch, commands, {0: launch.own_values}, profile.versions, machine)
            tags = tags_for(grid, residency, machine)
            return exact.measure(tags, check) if tags else None

        self._spent += _COST_OF_A_SIMULATION
        is_small = whole.is_small(grid.instructions, lambda: grid.is_contended)
        if not (is_small and (found := whole.attempt(run, self._counted))):
            sampled = SampledLaunch(grid, residency, machine)
            found = Dispatcher(batch, commands, [{0: sampled}], machine, self._counted).measure()
            if not is_small and self._spent < _FREE_BUDGET and whole.is_rough(found, grid.cost):
                found = whole.attempt(run, self._counted) or found
        guesses = guesses_among(profile.versions)
        measured = replace(found.launches[0], guesses=guesses, checked=profile.checked)
        load, cost = found.load(self._device), measured.activity.cost_of_values(grid.code.program)
        found = replace(found, launches={0: measured})
        timing = found.timeline.entries[0]
        assert timing
        by_link = _link_us(grid, self._device) * self._device.clock_mhz / max(timing.cycles, 1)
        return LaunchTime(found, cost, load, load.sustained_mhz(), by_link)

    def _counted(self) -> None:
        self._spent += INSTRUCTIONS_PER_CHECK
        self._check()


def _link_us(grid: GridProfile, device: Device) -> float:
    """For the sectors of pinned memory that its blocks ask for, in the link's busier direction."""
    footprints, on_host = (
        grid.footprints,
        [a.region for a in grid.launch.allocations if a.is_on_host],
    )
    columns = [n for n, span in enumerate(footprints.spans) if span.region in on_host]
    sectors = grid.kinds.blocks @ footprints.touches[:, columns].sum(axis=1)
    most = max(sectors[Touch.ALL] - sectors[Touch.UNREAD], sectors[Touch.WRITTEN])
    return float(most * SECTOR_BYTES / device.host_link_gb_s / 1000)


def _key(launch: KernelLaunch, contents: Mapping[Allocation, Contents]) -> Hashable:
    return launch.timing_key, *[one.digest for one in contents.values()]


def _rounded(residency: Residency, states: int) -> Residency:
    for least, step in _RESIDENCY_STEPS:
        if states >= least:
            *missing, written_back = (
                round(share / step) * step for share in (*residency.missing, residency.written_back)
            )
            return Residency(tuple(missing), written_back)
    return residency
