"""The edits that migrations are written in."""

from collections import defaultdict
from copy import deepcopy
from typing import Any


class Records:
    """The records in a file's JSON, to be edited in place. `tags` is one tag, or several with spaces between."""

    def __init__(self, content: Any) -> None:
        self._by_tag: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._collect(content)

    def _collect(self, data: Any) -> None:
        if isinstance(data, list):
            for item in data:
                self._collect(item)
        elif isinstance(data, dict):
            if "type" in data:
                self._by_tag[data["type"]].append(data)
            # The keys in these are field names or users' words, either of which could be "type".
            members = data.get("fields") or data.get("map") or {}
            for item in members.values():
                self._collect(item)

    def tagged(self, tags: str) -> list[dict[str, Any]]:
        """The records themselves, for a change that the methods below cannot make."""
        return [record for tag in tags.split() for record in self._by_tag[tag]]

    def add_field(self, tags: str, name: str, value: Any) -> None:
        """Give the field to the records that lack it.

        `value` is JSON data as the codec writes it: [] for an empty tuple, {"map": {}} for an empty dict.
        """
        for record in self.tagged(tags):
            record["fields"].setdefault(name, deepcopy(value))

    def remove_field(self, tags: str, name: str) -> None:
        for record in self.tagged(tags):
            record["fields"].pop(name, None)

    def rename_field(self, tags: str, old: str, new: str) -> None:
        for record in self.tagged(tags):
            record["fields"][new] = record["fields"].pop(old)

    def rename_tag(self, old: str, new: str) -> None:
        for record in self._by_tag.pop(old, []):
            record["type"] = new
            self._by_tag[new].append(record)
