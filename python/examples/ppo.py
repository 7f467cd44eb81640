"""Learns to lower a cylinder's drag with two jets, by proximal policy optimisation.

The task is that of Rabault et al., J. Fluid Mech. 865 (2019), and the method that of Schulman et
al., arXiv:1707.06347 (2017). The two small networks are written out, so NumPy is all it needs.
"""

import argparse
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rsbflow.envs import FlowEnv, FlowVectorEnv, jet_cylinder

Array = NDArray[Any]
DISCOUNT, TRACE, CLIP = 0.97, 0.9, 0.2  # the trace is lambda of the generalised advantage estimate
EPOCHS, MINIBATCH = 10, 256
ROLLOUT = 40  # actions between updates
SPREAD = (0.1, 0.02)  # of the exploration, at first and at last
random = np.random.default_rng(0)


class Network:
    """One hidden layer and one output, which starts at zero. It learns by Adam."""

    def __init__(self, inputs: int, rate: float, hidden: int = 64) -> None:
        first = random.normal(0, inputs**-0.5, (inputs, hidden))
        self.weights = [first, np.zeros(hidden), np.zeros(hidden), np.zeros(1)]
        self.moments = [np.zeros((2, *w.shape)) for w in self.weights]
        self.rate, self.steps = rate, 0

    def __call__(self, x: Array) -> Array:
        self.x, self.hidden = x, np.tanh(x @ self.weights[0] + self.weights[1])
        return np.asarray(self.hidden @ self.weights[2] + self.weights[3])

    def ascend(self, slope: Array) -> None:
        """`slope` is the objective's derivative by each output of the last call."""
        inner = np.outer(slope, self.weights[2]) * (1 - self.hidden**2)
        gradients = (self.x.T @ inner, inner.sum(0), slope @ self.hidden, slope.sum())
        self.steps += 1
        rate = self.rate * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for weight, moment, gradient in zip(self.weights, self.moments, gradients, strict=True):
            moment[0] += 0.1 * (gradient - moment[0])
            moment[1] += 0.001 * (gradient**2 - moment[1])
            weight += rate * moment[0] / (moment[1] ** 0.5 + 1e-8)


class Agent:
    """It sees the observation and its own last action."""

    def __init__(self, samples: Array) -> None:
        self.centre, self.scale = samples.mean(0), samples.std(0) + 0.02
        self.policy, self.value = (Network(samples.shape[1] + 1, rate) for rate in (0, 2e-3))

    def see(self, observations: Array, actions: Array) -> Array:
        return np.column_stack([(observations - self.centre) / self.scale, 10 * actions])

    def learn(self, seen: Array, actions: Array, rewards: Array, spread: float) -> None:
        """From a rollout, by time and then by environment. `seen` has the last state too."""
        self.policy.rate = 0.003 * spread
        values = self.value(seen)
        advantages = rewards + DISCOUNT * values[1:] - values[:-1]
        for k in reversed(range(len(advantages) - 1)):
            advantages[k] += DISCOUNT * TRACE * advantages[k + 1]
        returns = (advantages + values[:-1]).ravel()
        advantages = ((advantages - advantages.mean()) / advantages.std()).ravel()
        x, actions = seen[:-1].reshape(len(returns), -1), actions.ravel()
        old_squares = (actions - self.policy(x)) ** 2
        for _ in range(EPOCHS):
            for batch in np.array_split(random.permutation(len(x)), -(-len(x) // MINIBATCH)):
                departure, gain = actions[batch] - self.policy(x[batch]), advantages[batch]
                ratio = np.exp(np.minimum((old_squares[batch] - departure**2) / (2 * spread**2), 2))
                unclipped = np.sign(gain) * (ratio - 1) < CLIP
                self.policy.ascend(unclipped * gain * ratio * departure / spread**2)
                self.value.ascend(returns[batch] - self.value(x[batch]))


def train(envs: FlowVectorEnv, updates: int, rollout: int) -> Agent:
    agent, ended = Agent(envs.reset(seed=0)[0]), True
    for update, spread in enumerate(np.geomspace(*SPREAD, updates)):
        if ended:
            seen = [agent.see(envs.reset()[0], np.zeros(envs.num_envs))]
        actions: list[Array] = []
        seen, rewards, ended = seen[-1:], [], False
        while len(actions) < rollout and not ended:
            actions.append(agent.policy(seen[-1]) + spread * random.normal(size=envs.num_envs))
            observations, reward, terminated, truncated, _ = envs.step(actions[-1][:, None])
            seen.append(agent.see(observations, actions[-1]))
            rewards.append(10 * reward)
            ended = bool(np.any(terminated | truncated))
        agent.learn(np.array(seen), np.array(actions), np.array(rewards), spread)
        drag = np.mean([env.simulation.history["cyl.cd"].mean() for env in envs.envs])
        print(f"update {update + 1}: reward {np.mean(rewards) / 10:.5f}, cd {drag:.3f}")
    return agent


def mean_drag(env: FlowEnv, agent: Agent | None, actions: int) -> float:
    """Over the second half of a run with no exploration."""
    observation, drags = env.reset(seed=0)[0], []
    action: Array = np.zeros(1)
    for _ in range(actions):
        action = agent.policy(agent.see(observation[None], action)) if agent else action
        observation = env.step(action)[0]
        drags.append(env.simulation.history["cyl.cd"].mean())
    return float(np.mean(drags[actions // 2 :]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--envs", type=int, default=16)
    parser.add_argument("--updates", type=int, default=80)
    parser.add_argument("--actions", type=int, default=200, help="in an episode")
    parser.add_argument("--cells", type=int, default=20, help="across the cylinder")
    options = parser.parse_args()
    start = time.perf_counter()
    env = jet_cylinder(set={"parameters.N": options.cells}, actions=options.actions)
    agent = train(FlowVectorEnv(env, options.envs), options.updates, min(ROLLOUT, options.actions))
    before, after = (mean_drag(env, pilot, 2 * options.actions) for pilot in (None, agent))
    print(f"cd from {before:.3f} to {after:.3f}, {1 - after / before:.1%} lower, ", end="")
    print(f"in {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
