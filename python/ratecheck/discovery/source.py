"""What a class's or function's signature and source tell, without running it."""

import ast
import contextlib
import functools
import inspect
import linecache
import re
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

Maker = Callable[..., Any]
Parameters = dict[str, inspect.Parameter]


@functools.cache
def source_of(code: Any) -> str:
    """The source of a function, or of a class's own methods. A class's `__module__` may not be where it is written."""
    if inspect.isclass(code):
        return "".join(map(source_of, _methods(code)))
    with contextlib.suppress(OSError, TypeError):
        return inspect.getsource(code)
    return ""


def _methods(owner: type) -> list[Any]:
    return [inspect.unwrap(value) for value in vars(owner).values() if inspect.isfunction(value)]


@functools.cache
def _tree(function: Any) -> ast.Module:
    with contextlib.suppress(SyntaxError):  # A string that spans lines can keep the source from being dedented.
        return ast.parse(textwrap.dedent(source_of(function)))
    return ast.Module([], [])


def _constructors(maker: Any) -> list[Any]:
    if not inspect.isclass(maker):
        return [maker]
    return [vars(base)["__init__"] for base in maker.__mro__[:-1] if "__init__" in vars(base)]


def _passing_on(function: Any, rest: str) -> ast.Call | None:
    """The call of a base class's constructor to which `**rest` is handed."""
    for node in ast.walk(_tree(function)):
        is_to_base = isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "__init__"
        if is_to_base and isinstance(node, ast.Call) and f"**{rest}" in map(ast.unparse, node.keywords):
            return node
    return None


def parameters_of(maker: Maker) -> Parameters:
    """The named parameters, with those of a base class to which `**kwargs` is passed on. Compiled code has none."""
    found: Parameters = {}
    call: ast.Call | None = None
    taken: set[str] = set()
    for function in _constructors(maker):
        try:
            signature = inspect.signature(function, eval_str=True)
        except Exception:  # An annotation may name what is imported only for a type checker.
            try:
                signature = inspect.signature(function)
            except (ValueError, TypeError):
                break
        listed = list(signature.parameters.values())[inspect.isclass(maker) :]
        if call:
            # The subclass sets these itself.
            taken |= {one.name for one in listed[: sum(not isinstance(given, ast.Starred) for given in call.args)]}
            taken |= {str(keyword.arg) for keyword in call.keywords}
        named = [one for one in listed if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)]
        inherited = {one.name: one for one in named if one.name not in taken and one.name not in found}
        leads = all(one.kind is one.KEYWORD_ONLY for one in found.values())
        found = {**inherited, **found} if leads else {**found, **inherited}
        rest = next((one.name for one in listed if one.kind is one.VAR_KEYWORD), "")
        if not (call := rest and _passing_on(function, rest) or None):
            break
        taken |= set(re.findall(rf"{rest}\[['\"](\w+)['\"]\] = ", source_of(function)))
    return found


@functools.cache
def _source_around(maker: Any) -> str:
    """The files of a class and of its bases, without its constructor and without docstrings."""
    files = {method.__code__.co_filename for base in maker.__mro__ for method in _methods(base)}
    text = "".join("".join(linecache.getlines(file)) for file in files)
    return re.sub(r'(?s)""".*?"""', "", text.replace(source_of(maker.__init__), ""))


@functools.cache
def _used_in_constructor(maker: Any) -> set[str]:
    """The names with which a constructor does more than validate them, or store them under the same name."""
    nodes = list(ast.walk(_tree(maker.__init__)))
    idle: list[ast.AST] = []
    for node in nodes:
        pairs: list[tuple[Any, Any]] = []
        callee = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        if isinstance(node, ast.Dict):
            pairs = [(getattr(key, "value", None), value) for key, value in zip(node.keys, node.values, strict=True)]
        elif isinstance(node, ast.Call) and re.search(r"^dict$|__init__$", callee):
            pairs = [(keyword.arg, keyword.value) for keyword in node.keywords]
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            pairs = [(getattr(target, "attr", None), node.value)]
        idle += [value for key, value in pairs if isinstance(value, ast.Name) and value.id == key]
        only_raises = isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise) and not node.orelse
        if only_raises or isinstance(node, ast.Assert) or "validate" in callee:
            idle += ast.walk(node)
    reads = (node for node in nodes if node not in idle and isinstance(getattr(node, "ctx", None), ast.Load))
    return {str(getattr(node, "id", getattr(node, "attr", ""))) for node in reads}


def is_unread(maker: Any, argument: str) -> bool:
    """Whether a class only ever stores this argument, or a function never names it, as far as its source shows."""
    if inspect.isfunction(maker):
        names = [node.id for node in ast.walk(_tree(maker)) if isinstance(node, ast.Name)]
        return bool(names) and not {argument, "locals"} & set(names)
    if argument in _source_around(maker) and re.search(rf"\b{argument}\b", _source_around(maker)):
        return False
    return bool(_tree(maker.__init__).body) and argument not in _used_in_constructor(maker)


def is_bypassed(maker: Any, argument: str) -> bool:
    """Whether a class reads this setting from itself or from its defaults, and not from the group at hand."""
    source = "" if inspect.isfunction(maker) else _source_around(maker)
    return any(f"{read}{argument}" in source for read in ("self.", "defaults['", 'defaults["'))


def calls_closure(maker: Any) -> bool:
    """Whether the `step` of a class, or of one of its bases, calls a closure."""
    steps = [vars(base)["step"] for base in getattr(maker, "__mro__", ()) if "step" in vars(base)]
    return any("closure()" in source_of(step) for step in steps)


def words_compared_with(maker: Any, argument: str) -> list[str]:
    """The words of `mode == "max"`, `self.mode in ("min", "max")` and `group["mode"] != "min"`."""
    functions = [method for base in maker.__mro__ for method in _methods(base)] if inspect.isclass(maker) else [maker]
    words: list[str] = []
    for function in functions:
        for node in ast.walk(_tree(function)) if argument in source_of(function) else ():
            if isinstance(node, ast.Compare) and re.search(rf"\b{argument}('\])?$", ast.unparse(node.left)):
                parts = getattr(node.comparators[0], "elts", node.comparators)
                words += [part.value for part in parts if isinstance(getattr(part, "value", None), str)]
    return list(dict.fromkeys(words))


def is_template(maker: Any) -> bool:
    """Whether a class leaves a method to its subclasses, by raising NotImplementedError, and one of them writes it."""
    written = {name for subclass in type.__subclasses__(maker) for name in vars(subclass)}
    for name in written - {"__init__"}:
        method = inspect.getattr_static(maker, name, None)
        method = getattr(method, "__func__", method)
        if inspect.isfunction(method) and "NotImplementedError" in inspect.unwrap(method).__code__.co_names:
            body = getattr(next(iter(_tree(method).body), None), "body", [])
            if body and isinstance(body[-1], ast.Raise) and all(isinstance(line, ast.Expr) for line in body[:-1]):
                return True
    return False


def _in_body(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.FunctionDef, ast.Lambda, ast.ClassDef)):
            yield child
            yield from _in_body(child)


def calls_returned_by(function: Any) -> list[str]:
    """The dotted names whose results a function returns, directly or through a variable."""
    nodes = [node for definition in _tree(function).body for node in _in_body(definition)]
    returned = [node.value for node in nodes if isinstance(node, ast.Return)]
    names = {value.id for value in returned if isinstance(value, ast.Name)}
    returned += [node.value for node in nodes if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in names]
    return [ast.unparse(value.func) for value in returned if isinstance(value, ast.Call)]
