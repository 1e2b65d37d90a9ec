"""Parts of a model that an execution provider has compiled."""

from __future__ import annotations

from inferlint.rules import Context, Value, rule
from inferlint_rules.families.costs import uncounted
from inferlint_rules.microsoft import DOMAIN


@rule("EPContext", domain=DOMAIN)
def compiled_partition(c: Context) -> list[Value]:
    """Only the provider can read the partition, so its outputs are what the model declares."""
    return c.declared_outputs()


uncounted("EPContext", domain="com.microsoft")
