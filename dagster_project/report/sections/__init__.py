"""The report's sections. An exhibit is a function of a `View`; a module's `SECTION` orders them."""
