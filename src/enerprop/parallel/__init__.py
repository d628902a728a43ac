"""Work in other processes, on this machine or a cluster, so that a crash or a hang costs one row."""
