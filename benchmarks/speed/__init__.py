"""The speed benchmark: `python -m benchmarks.speed --help`. For Linux and macOS."""
