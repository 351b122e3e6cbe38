"""`python -m switchblas`, for where pip's scripts are not on the PATH."""

from ._command import main

main()
