"""What the bond networks and the property network share. Only `runtime` works without PyTorch."""
