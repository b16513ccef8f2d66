"""Items, written as `entity attribute value`."""


def fact(text, **fields):
    entity, attribute, value = text.split()
    return {"entity": entity, "attribute": attribute, "value": value, **fields}


def at(time, text, **fields):
    return fact(text, valid_from=time, **fields)
