"""The keys, graphs, nodes and edges of GraphML. No entity is expanded, and nothing is fetched.

The text is read as a stream: on a tree, Python's garbage collector would take most of the time.
"""

from typing import NamedTuple, NoReturn
from xml.parsers import expat

# An element's XML attributes. The text of each of its <data> is under DATA plus that one's key,
# and the text of a key's <default> under DATA alone.
type Element = dict[str, str]
DATA = "<"  # No attribute's name starts with it.


class GraphElement(NamedTuple):
    """One <graph>."""

    own: Element
    nodes: list[Element]
    edges: list[Element]


class Document:
    """A parsed file. It `is_plain` unless it has nested graphs or hyperedges."""

    def __init__(self, content: bytes) -> None:
        self.keys: list[Element] = []
        self.graphs: list[GraphElement] = []
        self.is_plain = True
        self._open: list[Element] = []
        self._newest: Element = {}
        self._text: list[str] = []
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.Parse(content, True)

    def _start(self, tag: str, element: Element) -> None:
        tag, depth = tag.rpartition(":")[2], len(self._open)
        if tag in ("edge", "node"):
            if depth == 2 and self.graphs and self._open[1] is (graph := self.graphs[-1]).own:
                (graph.edges if tag == "edge" else graph.nodes).append(element)
        elif tag == "key" and depth == 1:
            self.keys.append(element)
        elif tag == "graph" and depth == 1:
            self.graphs.append(GraphElement(element, [], []))
        elif (tag, depth) in (("graph", 3), ("hyperedge", 2)):
            self.is_plain = False
        self._open.append(element)
        self._newest = element
        self._text.clear()

    def _end(self, tag: str) -> None:
        element = self._open.pop()
        if tag.rpartition(":")[2] in ("data", "default") and self._open:
            holds_markup = element is not self._newest  # Such as yEd's drawing of a node.
            text = "" if holds_markup else "".join(self._text)
            self._open[-1][DATA + element.get("key", "")] = text


def _refuse_doctype(*_: object) -> NoReturn:
    raise ValueError("it has a DOCTYPE, which could define entities. Remove that line")
