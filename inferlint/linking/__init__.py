"""Whether models fit together, when the outputs of some feed the inputs of others."""
