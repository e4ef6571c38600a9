"""An aggregate's object as bytes, for another worker that has loaded the same code."""

from __future__ import annotations

import io
import marshal
import pickle
import sys
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

restore = pickle.loads


def make_function(code: bytes, module: str, defaults: Any, closed: list[Any]) -> Any:
    cells = tuple(map(types.CellType, closed))
    return types.FunctionType(marshal.loads(code), vars(sys.modules[module]), None, defaults, cells)


class LambdaPickler(pickle.Pickler):
    """Pickle refuses functions without a global name, as in defaultdict(lambda: 0)."""

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, types.FunctionType) or "<" not in value.__qualname__:
            return NotImplemented
        closed = [cell.cell_contents for cell in value.__closure__ or ()]
        code = marshal.dumps(value.__code__)
        return make_function, (code, value.__module__, value.__defaults__, closed)


def save(state: Any) -> bytes:
    try:
        return pickle.dumps(state, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, AttributeError):
        file = io.BytesIO()
        LambdaPickler(file, pickle.HIGHEST_PROTOCOL).dump(state)
        return file.getvalue()
