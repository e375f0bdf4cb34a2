"""What the privacy boundary needs of a pool of threads or workers. `execution` has the pools."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Remote(Protocol[T_co]):
    """A task's result, which stays where it was made. Given to another task, it is its value."""

    def result(self) -> T_co: ...


class TaskRunner(Protocol):
    def submit(self, function: Callable[..., T], *args: Any) -> Remote[T]:
        """Start a task that calls `function(*args)`."""

    def share(self, value: T) -> Remote[T]:
        """Make a value available to many tasks without sending it with each."""

    def gather(self, step: str, tasks: Iterable[Remote[T]], count: int) -> Iterator[T]:
        """Yield the results of `count` tasks in order, and show progress under the name `step`."""
