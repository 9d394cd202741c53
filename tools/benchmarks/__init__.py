"""The workloads of tools/bench, a package each, and the harness that they share."""
