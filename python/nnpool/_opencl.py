"""The devices that `backend="opencl"` can run on."""

from typing import NamedTuple

from . import _nnpool


class OpenclDevice(NamedTuple):
    name: str
    kind: str
    platform: str
    version: str
    compute_units: int
    memory_bytes: int

    def __str__(self) -> str:
        return (
            f"{self.name} ({self.kind}, {self.compute_units} compute units, "
            f"{self.memory_bytes / 2**30:.1f} GiB, {self.platform})"
        )


def opencl_devices() -> list[OpenclDevice]:
    """Every OpenCL device, GPUs first. `device=` takes a position in this list, or part of a name.

    Raises an OSError that says why if there is none.
    """
    if not hasattr(_nnpool, "opencl_devices"):
        raise OSError("this nnpool was built without OpenCL: install opencl-c-headers and rebuild")
    return [OpenclDevice(*fields) for fields in _nnpool.opencl_devices()]
