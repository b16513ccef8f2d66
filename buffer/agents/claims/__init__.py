"""Attributed claims, in the formation subset of KIP 2.0. rules/reads/claims.dl has the rules."""
