"""Each workload beside its peers. `make bench` runs them all."""
