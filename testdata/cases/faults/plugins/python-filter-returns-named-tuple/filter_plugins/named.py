import collections
import urllib.parse

Point = collections.namedtuple("Point", "x y")


class FilterModule:
    def filters(self):
        return {"point": lambda x: Point(x, [2]), "url": urllib.parse.urlsplit, "x_of": lambda point: point.x}
