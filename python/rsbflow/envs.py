"""Gymnasium environments made from cases. Importing this registers rsbflow/JetCylinder-v0."""

import copy
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._calls import Array, CaseError, RunError
from ._ensemble import Ensemble
from ._history import History
from ._native import FOLDER
from ._simulation import Case, Simulation, State

Values = NDArray[np.float32]
Info = dict[str, Any]
LARGEST = 1e30  # of an observation


class FlowEnv(gymnasium.Env[Values, Values]):
    """An action moves the controls over a span. It runs from -1 to 1 for each one's range.

    The observation is the newest value of each column in `observe`. `reward` gets the span's
    history. An episode starts at one of the times `starts`, to which the case is run once, and is
    truncated after `actions`. If the flow fails, it terminates with the reward `penalty`.
    The other arguments are those of Simulation.
    """

    def __init__(
        self,
        case: Case,
        *,
        controls: Mapping[str, tuple[float, float]],
        observe: Sequence[str],
        reward: Callable[[History], float],
        span: float,
        actions: int,
        starts: Sequence[float] = (0,),
        penalty: float = -1,
        render_mode: None = None,
        **arguments: Any,
    ) -> None:
        if not (span > 0 and actions > 0 and controls and len(starts) > 0 and min(starts) >= 0):
            raise CaseError("span and actions must be positive, and starts and controls not empty")
        if render_mode is not None:
            raise CaseError(
                "there is no render mode; env.unwrapped.simulation.picture() gives a PNG"
            )
        arguments["set"] = {**(arguments.get("set") or {}), "output.history_every": 1}
        self._make = functools.partial(Simulation, case, **arguments)
        self.simulation = self._make()
        try:
            self._observation = self.simulation.history.last(*observe).astype(np.float32)
            for name in controls:
                self.simulation.controls[name]
        except KeyError as error:
            raise CaseError(*error.args) from None
        self._controls, self._observe, self._reward = list(controls), list(observe), reward
        self._low, self._high = np.array(list(controls.values()), dtype=float).T
        self._span, self._actions, self._starts, self._penalty = span, actions, starts, penalty
        self._states: list[State] = []
        self._taken = 0
        self.action_space = gymnasium.spaces.Box(-1, 1, (len(controls),), np.float32)
        self.observation_space = gymnasium.spaces.Box(
            -LARGEST, LARGEST, (len(observe),), np.float32
        )

    def _twin(self) -> "FlowEnv":
        """With a simulation of its own, and the same starting states."""
        twin = copy.copy(self)
        twin.simulation, twin._np_random = self._make(output=None, resume=False), None
        return twin

    def _find_starts(self) -> None:
        for time in sorted(self._starts)[len(self._states) :]:
            self.simulation.advance(max(time - self.simulation.time, 0))
            self.simulation.history.clear()
            self._states.append(self.simulation.save())

    def _look(self) -> Values:
        self._observation = self.simulation.history.last(*self._observe).astype(np.float32)
        return self._observation.copy()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Values, Info]:
        super().reset(seed=seed)
        self._find_starts()
        self.simulation.restore(self._states[self.np_random.integers(len(self._states))])
        self._taken = 0
        return self._look(), {"time": self.simulation.time}

    def _targets(self, actions: ArrayLike, shape: tuple[int, ...] | None) -> Array:
        values = np.asarray(actions, dtype=float)
        if values.shape != shape:
            raise CaseError(f"an action has the shape {shape}, not {values.shape}")
        if not self._states:
            raise CaseError("call reset before step")
        targets: Array = self._low + (self._high - self._low) * (np.clip(values, -1, 1) + 1) / 2
        return targets

    def _outcome(self, failure: str | None) -> tuple[Values, float, bool, bool, Info]:
        self._taken += 1
        info = {"time": self.simulation.time}
        if failure:
            return self._observation.copy(), self._penalty, True, False, info | {"failure": failure}
        reward, observation = float(self._reward(self.simulation.history)), self._look()
        return observation, reward, False, self._taken >= self._actions, info

    def step(self, action: Values) -> tuple[Values, float, bool, bool, Info]:
        targets = self._targets(action, self.action_space.shape)
        self.simulation.history.clear()
        try:
            self.simulation.advance(self._span, dict(zip(self._controls, targets, strict=True)))
        except RunError as error:
            return self._outcome(str(error))
        return self._outcome(None)

    def close(self) -> None:
        self.simulation.close()


class FlowVectorEnv(VectorEnv[Values, Values, NDArray[Any]]):
    """Copies of an environment in one Ensemble. After its episode, each resets at the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, env: FlowEnv, num_envs: int) -> None:
        if not isinstance(env, FlowEnv):
            raise TypeError(
                "expected a FlowEnv; wrap the vector form instead, or give env.unwrapped"
            )
        if num_envs < 1:
            raise CaseError(f"num_envs must be at least 1, not {num_envs}")
        self.num_envs, self.envs = num_envs, [env, *(env._twin() for _ in range(num_envs - 1))]
        self.single_action_space = env.action_space
        self.single_observation_space = env.observation_space
        self.action_space = batch_space(env.action_space, num_envs)
        self.observation_space = batch_space(env.observation_space, num_envs)
        self._ended = np.zeros(num_envs, dtype=bool)

    def _merged(self, infos: Sequence[Info]) -> Info:
        merged: Info = {}
        for k, info in enumerate(infos):
            merged = self._add_info(merged, info, k)
        return merged

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Info | None = None
    ) -> tuple[Values, Info]:
        """A seed for each copy, or for the first. The option `reset_mask` chooses among them."""
        given = range(seed, seed + self.num_envs) if isinstance(seed, int) else seed
        seeds: Sequence[int | None] = [None] * self.num_envs if given is None else given
        mask = (options or {}).get("reset_mask", np.ones(self.num_envs, dtype=bool))
        infos = [
            env.reset(seed=own)[1] if wanted else {}
            for env, own, wanted in zip(self.envs, seeds, mask, strict=True)
        ]
        self._ended = self._ended & ~np.asarray(mask, dtype=bool)
        return np.array([env._observation for env in self.envs]), self._merged(infos)

    def step(
        self, actions: Values
    ) -> tuple[Values, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        first, going = self.envs[0], np.flatnonzero(~self._ended)
        targets = first._targets(actions, self.action_space.shape)[going]
        ensemble = Ensemble(self.envs[k].simulation for k in going)
        for simulation in ensemble:
            simulation.history.clear()
        try:
            ensemble.advance(first._span, dict(zip(first._controls, targets.T, strict=True)))
        except RunError as error:
            if any(ensemble[k].summary["status"] != "failed" for k in error.failures):
                raise  # the flow is well, so its folder was refused
        failures = {going[k]: text for k, text in ensemble.failures.items()}
        outcomes = []
        for k, env in enumerate(self.envs):
            if self._ended[k]:
                observation, info = env.reset()
                outcomes.append((observation, 0.0, False, False, info))
            else:
                outcomes.append(env._outcome(failures.get(k)))
        *columns, infos = zip(*outcomes, strict=True)
        observations, rewards, terminated, truncated = map(np.array, columns)
        self._ended = terminated | truncated
        return observations, rewards, terminated, truncated, self._merged(infos)

    def close_extras(self, **_: object) -> None:
        for env in self.envs:
            env.close()


def _jet_probes() -> list[dict[str, object]]:
    wake = [
        (x, y) for x in (0.075, *np.linspace(0.1, 0.45, 8)) for y in np.linspace(-0.15, 0.15, 7)
    ]
    beside = [(x, y) for x in (-0.025, 0, 0.025, 0.05) for y in (-0.15, -0.1, 0.1, 0.15)]
    angles = np.radians(np.arange(0, 360, 10))
    rings = [(r * np.cos(angle), r * np.sin(angle)) for r in (0.07, 0.1) for angle in angles]
    points = wake + beside + rings
    return [{"name": f"p{k}", "at": (0.2 + x, 0.2 + y)} for k, (x, y) in enumerate(points)]


def _jet_reward(span: History) -> float:
    return float(0.159 - span["cyl.fx"].mean() - 0.2 * abs(span["cyl.fy"].mean()))


def jet_cylinder(set: Mapping[str, object] | None = None, **arguments: Any) -> FlowEnv:
    """The task of Rabault et al., J. Fluid Mech. 865 (2019): two jets lower a cylinder's drag, from
    the pressure at 151 probes. Any argument of FlowEnv but the case may be given anew."""
    probes = _jet_probes()
    task: dict[str, Any] = {
        "controls": {"Q": (-0.01, 0.01)},
        "observe": [f"{probe['name']}.p" for probe in probes],
        "reward": _jet_reward,
        "span": 0.025,
        "actions": 80,
        "starts": np.linspace(6, 6.33, 8, endpoint=False).tolist(),  # a period of the shedding
        "set": {"probes": probes, **(set or {})},
    }
    return FlowEnv(FOLDER / "jet_cylinder.cfg", **task | arguments)


def jet_cylinders(num_envs: int = 1, **arguments: Any) -> FlowVectorEnv:
    return FlowVectorEnv(jet_cylinder(**arguments), num_envs)


gymnasium.register(
    "rsbflow/JetCylinder-v0",
    entry_point="rsbflow.envs:jet_cylinder",
    vector_entry_point="rsbflow.envs:jet_cylinders",
)
