"""Lists a crate's public API from rustdoc's JSON, which leaves out private and hidden items.

The JSON names a re-export from another crate without describing it, and so do the usual tools. Most
of netcore is such re-exports, so this follows them into the JSON of the crates that they come from.
"""

import json
from collections import defaultdict

from signatures import Signatures, variant, wrapped

STANDARD = {"core", "alloc", "std"}
# Crates that users know by the name of another.
FACADES = {"netcore_runtime": "netcore", "serde_core": "serde"}
# The compiler's own, or implied by others.
UNLISTED_TRAITS = {"Freeze", "RefUnwindSafe", "Unpin", "UnsafeUnpin", "UnwindSafe"}
UNLISTED_TRAITS |= {"StructuralPartialEq", "TrivialClone"}


class Crate:
    def __init__(self, file):
        with open(file, encoding="utf-8") as text:
            described = json.load(text)
        self.items = {int(id): item for id, item in described["index"].items()}
        self.keys = {int(id): (*at["path"], at["kind"]) for id, at in described["paths"].items()}
        self.root = self.items[described["root"]]
        self.name = self.root["name"]

    def all(self, ids):
        return [self.items[id] for id in ids if id in self.items]


class Listing:
    """The API of `crate`. `sources` are the crates that it re-exports from."""

    def __init__(self, crate, sources):
        self.crate = crate
        self.own = {each.name for each in [crate, *sources]}
        self.definitions = {
            key: (each, each.items[id])
            for each in [crate, *sources]
            for id, key in each.keys.items()
            if key[0] == each.name and id in each.items
        }
        self.exports = defaultdict(list)
        # Types that a signature needs and that a user cannot write.
        self.unnameable = set()
        self.without_debug = []
        self.find_exports(crate.root, [crate.name])
        for paths in self.exports.values():
            paths.sort(key=lambda path: (len(path), path))

    def find_exports(self, module, path):
        for item in self.crate.all(module["inner"]["module"]["items"]):
            match variant(item["inner"]):
                case "module", _:
                    self.find_exports(item, [*path, item["name"]])
                case "use", use:
                    assert not use["is_glob"], f"name each item of `{use['source']}::*`"
                    self.exports[self.crate.keys[use["id"]]].append([*path, use["name"]])
                case _:
                    self.exports[self.crate.keys[item["id"]]].append([*path, item["name"]])

    def text(self):
        blocks = []
        for key, (path, *others) in self.exports.items():
            name = "::".join(path)
            if key in self.definitions:
                lines = Definition(self, *self.definitions[key]).lines(name)
            else:
                lines = [f"{key[-1]} {name}, which is {key[-2]} of {FACADES.get(key[0], key[0])}"]
            lines[1:1] = [f"    also {'::'.join(other)}" for other in others]
            blocks.append((len(path), path, lines))
        return "\n\n".join("\n".join(lines) for *_, lines in sorted(blocks)) + "\n"

    def is_internal(self, key):
        return key is None or (key[0] in self.own and key not in self.exports)

    def name_of(self, crate, path):
        key = crate.keys.get(path["id"])
        if self.is_internal(key):
            name = path["path"].split("::")[-1]
            # A trait that cannot be named seals the traits that have it as their bound.
            if key is not None and key[-1] != "trait":
                self.unnameable.add(name)
            return f"private::{name}"
        if key in self.exports:
            return "::".join(self.exports[key][0][1:])
        if key[0] in STANDARD and key[-2] not in ("Error", "Result", "Iter", "IterMut", "IntoIter"):
            return key[-2]
        if key[0] in STANDARD:
            return "Result" if key[1] == "result" else f"{key[1]}::{key[-2]}"
        return f"{FACADES.get(key[0], key[0])}::{key[-2]}"


class Definition:
    """One exported item, with its members and its impls."""

    def __init__(self, listing, crate, item):
        self.listing, self.crate, self.item = listing, crate, item
        self.write = Signatures(lambda path: listing.name_of(crate, path))

    def lines(self, name):
        kind, inner = variant(self.item["inner"])
        if kind not in ("struct", "enum", "trait"):
            return [self.member(self.item, name)]
        head = f"{marks(self.item)}{kind} {name}{self.write.parameters(inner['generics'])}"
        if kind != "trait" and not self.has_debug(inner["impls"]):
            self.listing.without_debug.append(name)
        if kind == "struct" and (named := variant(inner["kind"])[1]) and "fields" in named:
            body = [f"field {self.member(field)}" for field in self.crate.all(named["fields"])]
            head += " { .. }" if named["has_stripped_fields"] else " {}" * (not body)
            body += self.impls(inner["impls"])
        elif kind == "struct":
            head, body = head + self.fields(inner["kind"]), self.impls(inner["impls"])
        elif kind == "enum":
            body = [self.member(each) for each in self.crate.all(inner["variants"])]
            body += self.impls(inner["impls"])
        else:
            head = self.write.bounded(head, inner["bounds"])
            body = self.members(inner["items"], in_trait=True)
            impls = (each["inner"]["impl"] for each in self.crate.all(inner["implementations"]))
            body += sorted(self.impl(impl) for impl in impls if self.is_for_outsider(impl))
        return [head + self.write.where(inner["generics"]), *(f"    {line}" for line in body)]

    def fields(self, shape):
        match variant(shape):
            case "tuple", ids:
                types = (self.crate.items[id]["inner"]["struct_field"] if id else None for id in ids)
                return f"({', '.join(self.write.type(ty) if ty else '_' for ty in types)})"
            case "struct", named:
                fields = [self.member(field) for field in self.crate.all(named["fields"])]
                return wrapped(" { ", fields + [".."] * named["has_stripped_fields"], " }") or " {}"
        return ""

    def members(self, ids, in_trait=False):
        items = sorted(self.crate.all(ids), key=lambda item: item["name"])
        return [self.member(item) + " { .. }" * (in_trait and has_default(item)) for item in items]

    def member(self, item, name=None):
        name = name or item["name"]
        match variant(item["inner"]):
            case "function", function:
                return self.write.function(name, function)
            case "struct_field", ty:
                return f"{name}: {self.write.type(ty)}"
            case "variant", inner:
                return marks(item) + name + self.fields(inner["kind"])
            case "constant" | "assoc_const", constant:
                return f"const {name}: {self.write.type(constant['type'])}"
            case "assoc_type" | "type_alias", alias:
                name += self.write.parameters(alias["generics"])
                value = f" = {self.write.type(alias['type'])}" if alias["type"] else ""
                return f"type {self.write.bounded(name, alias.get('bounds', []))}{value}"
        raise ValueError(f"unknown kind of item: {name}")

    def impls(self, ids):
        plain, conditional, inherent = [], [], defaultdict(list)
        for impl in (item["inner"]["impl"] for item in self.crate.all(ids)):
            trait = impl["trait"]
            if trait is None:
                inherent[self.impl(impl) if impl["generics"]["params"] else ""] += impl["items"]
            elif impl["blanket_impl"] or not self.is_promised(impl):
                continue
            elif self.is_plain(impl):
                plain.append(self.write.path(trait))
            else:
                conditional.append(self.impl(impl))
        lines = [wrapped("impl ", sorted(plain), ""), *sorted(conditional)]
        for head, ids in sorted(inherent.items()):
            members = ["    " * bool(head) + member for member in self.members(ids)]
            lines += [head, *members] if members else []
        return [line for line in lines if line]

    def impl(self, impl):
        generics = impl["generics"]
        trait = f"{self.write.path(impl['trait'])} for " if impl["trait"] else ""
        types = [item for item in self.crate.all(impl["items"]) if "assoc_type" in item["inner"]]
        is_std = trait and self.crate.keys[impl["trait"]["id"]][0] in STANDARD
        return (
            f"impl{self.write.parameters(generics)} {trait}{self.write.type(impl['for'])}"
            f"{self.write.where(generics)}"
            f"{wrapped(' { ', sorted(map(self.member, types)), ' }', '; ') if is_std else ''}"
        )

    def has_debug(self, ids):
        traits = (item["inner"]["impl"]["trait"] for item in self.crate.all(ids))
        return any(trait and trait["path"].split("::")[-1] == "Debug" for trait in traits)

    def is_promised(self, impl):
        key = self.crate.keys.get(impl["trait"]["id"])
        is_unlisted = self.listing.is_internal(key) or key[-2] in UNLISTED_TRAITS
        return not (is_unlisted or impl["is_negative"])

    def is_plain(self, impl):
        """Whether the trait's name says all about an impl for this type."""
        written = self.impl(impl)
        is_for_this = impl["for"].get("resolved_path", {}).get("id") == self.item["id"]
        has_types = any(p["name"][0] != "'" for p in impl["generics"]["params"])
        return is_for_this and not has_types and not written.endswith("}")

    def is_for_outsider(self, impl):
        """Whether an impl of this trait is for a type that does not list it itself."""
        path = impl["for"].get("resolved_path")
        if path is None:
            return True
        key = self.crate.keys.get(path["id"])
        return not self.listing.is_internal(key) and key[0] != self.crate.name


def marks(item):
    # Newer JSON leaves out the brackets.
    is_open = "#[non_exhaustive]" in item["attrs"] or "non_exhaustive" in item["attrs"]
    return "#[non_exhaustive] " * is_open


def has_default(item):
    inner = variant(item["inner"])[1]
    return bool(inner.get("has_body") or inner.get("value"))
