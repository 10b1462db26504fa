"""What the ranker knows of a collection before it looks at any link."""

from dataclasses import dataclass

from linkdisc.collection.collection import Collection
from linkdisc.index.inner_names import inner_names
from linkdisc.index.layout import Layout
from linkdisc.index.text import TextIndex
from linkdisc.index.titles import NameList, title_names
from linkdisc.index.topics import Topics
from linkdisc.runtime.arrays import Array
from linkdisc.runtime.shards import Runner


@dataclass(frozen=True)
class Background:
    text: TextIndex
    topics: Topics
    names: NameList
    layout: Layout
    is_target: Array
    lengths: Array

    @classmethod
    def of(cls, collection: Collection, runner: Runner) -> "Background":
        is_target = collection.is_target
        titles = runner.beside(title_names, collection)
        text = TextIndex.of(collection, runner)
        topics = Topics.of(text, runner)
        inner = list(runner.map(inner_names, collection.shards(), collection, is_target, text, topics))
        names = NameList.join([titles(), *inner])
        return cls(text, topics, names, Layout.of(collection), is_target, collection.corpus.lengths[: collection.size])
