from jinja2 import nodes
from jinja2.ext import Extension


class Loud(Extension):
    tags = {"shout"}

    def __init__(self, environment):
        super().__init__(environment)
        environment.globals["answer"] = 42

    def preprocess(self, source, name, filename=None):
        return source.replace("@@", "at")

    def parse(self, parser):
        line = next(parser.stream).lineno
        body = parser.parse_statements(["name:endshout"], drop_needle=True)
        return nodes.FilterBlock(body, nodes.Filter(None, "upper", [], [], None, None)).set_lineno(line)
