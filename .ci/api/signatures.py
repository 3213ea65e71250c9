"""Writes the types, bounds and functions of rustdoc's JSON as Rust."""


def variant(value):
    """The tag and content of one of the JSON's enums."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def wrapped(before, parts, after, between=", "):
    parts = list(parts)
    return before + between.join(parts) + after if parts else ""


class Signatures:
    """`name_of` gives the name to print for a path."""

    def __init__(self, name_of):
        self.name_of = name_of

    def type(self, ty):
        match variant(ty):
            case "resolved_path", path:
                return self.path(path)
            case "generic" | "primitive", name:
                return "!" if name == "never" else name
            case "tuple", parts:
                return f"({', '.join(map(self.type, parts))}{',' * (len(parts) == 1)})"
            case "slice", element:
                return f"[{self.type(element)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {array['len']}]"
            case "borrowed_ref", ref:
                lifetime = f"{ref['lifetime']} " if ref["lifetime"] else ""
                return f"&{lifetime}{'mut ' * ref['is_mutable']}{self.type(ref['type'])}"
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "dyn_trait", dyn:
                traits = [self.path(each["trait"]) for each in dyn["traits"]]
                return "dyn " + " + ".join(filter(None, traits + [dyn["lifetime"]]))
            case "function_pointer", pointer:
                inputs = (self.type(ty) for _, ty in pointer["sig"]["inputs"])
                return f"fn({', '.join(inputs)}){self.output(pointer['sig'])}"
            case "qualified_path", path:
                return f"{self.type(path['self_type'])}::{path['name']}{self.arguments(path['args'])}"
        raise ValueError(f"unknown kind of type: {ty}")

    def path(self, path):
        return self.name_of(path) + self.arguments(path["args"])

    def arguments(self, arguments):
        if arguments is None:
            return ""
        kind, inner = variant(arguments)
        if kind == "parenthesized":
            return f"({', '.join(map(self.type, inner['inputs']))}){self.output(inner)}"
        parts = [self.term(argument) for argument in inner["args"]]
        for constraint in inner["constraints"]:
            kind, bound = variant(constraint["binding"])
            rest = f" = {self.term(bound)}" if kind == "equality" else f": {self.bounds(bound)}"
            parts.append(constraint["name"] + rest)
        return wrapped("<", parts, ">")

    def term(self, term):
        match variant(term):
            case "type", ty:
                return self.type(ty)
            case "lifetime", lifetime:
                return lifetime
            case "const" | "constant", constant:
                return constant["expr"]
        raise ValueError(f"unknown kind of argument: {term}")

    def bounds(self, bounds):
        return " + ".join(map(self.bound, bounds))

    def bound(self, bound):
        match variant(bound):
            case "trait_bound", trait:
                return "?" * (trait["modifier"] == "maybe") + self.path(trait["trait"])
            case "outlives", lifetime:
                return lifetime
            case "use", captured:
                return f"use<{', '.join(variant(each)[1] for each in captured)}>"
        raise ValueError(f"unknown kind of bound: {bound}")

    def bounded(self, name, bounds):
        return name + wrapped(": ", map(self.bound, bounds), "", " + ")

    def parameters(self, generics):
        parts = []
        for parameter in generics["params"]:
            name = parameter["name"]
            match variant(parameter["kind"]):
                case "lifetime", lifetime:
                    parts.append(name + wrapped(": ", lifetime["outlives"], "", " + "))
                case "const", constant:
                    parts.append(f"const {name}: {self.type(constant['type'])}")
                case "type", ty if not ty["is_synthetic"]:
                    default = f" = {self.type(ty['default'])}" if ty["default"] else ""
                    parts.append(self.bounded(name, ty["bounds"]) + default)
        return wrapped("<", parts, ">")

    def where(self, generics):
        parts = []
        for kind, inner in map(variant, generics["where_predicates"]):
            if kind == "bound_predicate":
                parts.append(self.bounded(self.type(inner["type"]), inner["bounds"]))
            else:
                parts.append(f"{inner['lifetime']}: {' + '.join(inner['outlives'])}")
        return wrapped(" where ", sorted(parts), "")

    def output(self, signature):
        return f" -> {self.type(signature['output'])}" if signature["output"] else ""

    def function(self, name, function):
        header, generics = function["header"], function["generics"]
        inputs = (self.input(*each) for each in function["sig"]["inputs"])
        return (
            f"{'const ' * header['is_const']}{'async ' * header['is_async']}"
            f"fn {name}{self.parameters(generics)}({', '.join(inputs)})"
            f"{self.output(function['sig'])}{self.where(generics)}"
        )

    def input(self, name, ty):
        ty = self.type(ty)
        return ty.replace("Self", "self") if name == "self" else f"{name}: {ty}"
