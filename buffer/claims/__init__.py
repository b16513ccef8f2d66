"""Attributed claims, in the formation subset of KIP 2.0. Their meaning is in rules/reads/claims.dl."""
