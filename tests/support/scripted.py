"""A model that answers from a script, by the schema that it is given and the text in the prompt."""


def said(words, quote, **more):
    entity, attribute, value = words.split(maxsplit=2)
    return {"entity": entity, "attribute": attribute, "value": value, "quote": quote, **more}


def thing(id, name, kind="", *aliases):
    return {"id": id, "name": name, "kind": kind, "aliases": list(aliases)}


def text_of(prompt):
    return prompt.rpartition("<text>\n")[2].removesuffix("\n</text>")


class Scripted:
    """Each script maps some words to what is said of a text that has them, or to an exception."""

    def __init__(self, facts=(), things=(), questions=(), **registry):
        self.facts, self.things = (s if isinstance(s, dict) else {"": s} for s in (facts, things))
        self.questions, self.registry = list(questions), registry
        self.calls = []

    def prompts(self, first_field):
        return [prompt for field, prompt in self.calls if field == first_field]

    def __call__(self, prompt, schema):
        field = next(iter(schema["properties"]))
        self.calls.append((field, prompt))
        if field == "question":
            return {"question": self.questions.pop(0)}
        found = []
        for words, entries in (self.facts if field == "facts" else self.things).items():
            if words in text_of(prompt):
                if isinstance(entries, BaseException):
                    raise entries
                found += entries
        return {field: found} | (self.registry if field == "entities" else {})
