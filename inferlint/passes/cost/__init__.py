"""What a net costs: its products, its weights and its live activations."""
