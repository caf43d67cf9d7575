"""Speed and quality measurements. Run one from the checkout: `python -m benchmarks.speed`."""
