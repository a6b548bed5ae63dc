"""What askew knows about English without a neural network."""
