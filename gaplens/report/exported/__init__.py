"""What any audit exports. An exhibit is a function of a `View`; a `Section` orders them."""
