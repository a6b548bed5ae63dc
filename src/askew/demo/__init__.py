"""What `askew demo` runs on."""
