"""`python -m ref_memory_ros` is the `ref-memory` command."""

from ref_memory_ros.cli.main import main

main()
