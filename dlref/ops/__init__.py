"""One file per operation: its loop kernel, its fast kernel, then its public function.

Kernels are written as they are in C. They take checked arguments, and fill an `out` array that
the public function has allocated.
"""
