"""See the plain words among some nodes as one text, and put groups of alternatives in the place of some."""

import re
from collections.abc import Sequence

from arsearch.retrieval.query.tree import Either, Node, Plain

OTHER_NODE = "\ufffc"  # Stands in the text for a node that is not plain.


class PlainText:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self._nodes = tuple(nodes)
        texts = (node.text.replace(OTHER_NODE, " ") if isinstance(node, Plain) else OTHER_NODE for node in nodes)
        self.text = " ".join(texts)

    def with_words(self, groups: Sequence[tuple[int, int, Plain | Either]]) -> tuple[Node, ...]:
        """Return the nodes, with some spans of the text replaced. The spans are in order."""
        if not groups:
            return self._nodes
        others, nodes, done = (node for node in self._nodes if not isinstance(node, Plain)), list[Node](), 0
        for start, end, group in [*groups, (len(self.text), 0, None)]:
            between = re.findall(rf"{OTHER_NODE}|[^\s{OTHER_NODE}]+", self.text[done:start])
            nodes += [next(others) if text == OTHER_NODE else Plain(text) for text in between]
            nodes += [group] if group else []
            done = end
        return tuple(nodes)
