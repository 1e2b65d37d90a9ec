"""The propagation engine. It walks a net and calls rules, and names no operator."""
