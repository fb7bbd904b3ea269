"""Some of a MultiTracker's targets, in this process or in another."""

from typing import Any

from keepsight.base import BaseTracker
from keepsight.result import Result


class Shard:
    def __init__(self) -> None:
        self.trackers: dict[int, BaseTracker] = {}

    def put(self, target_id: int, tracker: BaseTracker) -> None:
        self.trackers[target_id] = tracker

    def get(self, target_id: int) -> BaseTracker:
        return self.trackers[target_id]

    def drop(self, target_id: int) -> None:
        del self.trackers[target_id]

    def update(self, frame: Any) -> dict[int, Result]:
        return {target_id: tracker.update(frame) for target_id, tracker in self.trackers.items()}
