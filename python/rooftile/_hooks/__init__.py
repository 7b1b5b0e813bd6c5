"""What the hooks of Triton and TorchInductor share."""
