"""Narrow adapters to the libraries that the kernel trusts."""
