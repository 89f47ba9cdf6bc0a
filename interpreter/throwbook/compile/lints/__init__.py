"""What can be known about resolved rules without rolling them."""
