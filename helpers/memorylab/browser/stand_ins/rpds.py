"""In place of `rpds`, whose immutable collections `jsonschema` needs to check a tool. These copy."""

from collections.abc import Iterable
from typing import Any


class HashTrieMap(dict[Any, Any]):
    @classmethod
    def convert(cls, items: Any) -> "HashTrieMap":
        return items if isinstance(items, cls) else cls(items)

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def insert(self, key: Any, value: Any) -> "HashTrieMap":
        return self.update({key: value})

    def update(self, items: Any) -> "HashTrieMap":  # type: ignore[override]
        return HashTrieMap(self | dict(items))

    def remove(self, key: Any) -> "HashTrieMap":
        rest = HashTrieMap(self)
        del rest[key]
        return rest


class HashTrieSet(frozenset[Any]):
    def insert(self, item: Any) -> "HashTrieSet":
        return self.update([item])

    def update(self, items: Iterable[Any]) -> "HashTrieSet":
        return HashTrieSet(self.union(items))

    def discard(self, item: Any) -> "HashTrieSet":
        return HashTrieSet(self - {item})


class List(tuple[Any, ...]):
    def push_front(self, item: Any) -> "List":
        return List((item, *self))
