"""The pretrained helper networks."""
