"""Which inputs an output came from, in what order, and at which addresses.

`symbolic` runs one of dlref's loop kernels on cells that remember their history. `probing` works
on anybody's function, by changing one input at a time.
"""

from dlref.tracing.addresses import addresses, byte_runs
from dlref.tracing.recording import stages

__all__ = ["addresses", "byte_runs", "stages"]
